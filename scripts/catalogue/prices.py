"""Prints the data of genai-prices as JSON. Its Python package is released well ahead of its npm package."""

import json
from decimal import Decimal

from genai_prices.data import providers


def plain(value):
    if isinstance(value, Decimal):
        return float(value)
    return vars(value) if hasattr(value, "__dict__") else str(value)


print(json.dumps([{"id": provider.id, "models": provider.models} for provider in providers], default=plain))
