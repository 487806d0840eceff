import subprocess
import sys
from pathlib import Path

from conftest import ROOT, call

EXAMPLE = ROOT / "examples/data-agent"


def run(*args):
    return subprocess.run(
        [sys.executable, EXAMPLE / "data_agent.py", *args], capture_output=True, text=True, check=True
    )


def test_it_answers_from_the_data_and_can_only_read(model):
    sql = "select region, sum(units * price) revenue from data group by 1 order by 2 desc limit 1"
    model.script(
        call("query", sql="delete from data"),
        call("query", sql="attach 'other.db' as other"),
        call("query", sql="with recursive n(i) as (select 1 union all select i + 1 from n) select i from n"),
        call("query", sql=sql),
        call("submit_result", answer="North", sql="select nonsense"),
        call("submit_result", answer="North, with 1,210.", sql=sql),
    )
    printed = run(EXAMPLE / "sales.csv", "Which region earns most?").stdout
    deleted, attached, endless, best, wrong = model.tool_results()
    assert "not authorized" in deleted and "not authorized" in attached and not Path("other.db").exists()
    assert '"more": true' in endless
    assert '[["North", 1210.0]]' in best
    assert "no such column" in wrong
    assert printed.startswith("North, with 1,210.") and sql in printed


def test_it_reads_a_file_as_a_spreadsheet_saves_it(model):
    Path("odd.csv").write_bytes('\ufeffPost code,"Size ""m""",Größe,Größe\r\n0800,2,,1\r\n\r\n2000,10\r\n'.encode())
    sql = 'select "Post code" from data order by "Size ""m""" limit 1'
    model.script(call("query", sql=sql), call("submit_result", answer="0800", sql=sql))
    run("odd.csv", "Smallest?")
    assert '[["0800"]]' in model.tool_results()[0]
