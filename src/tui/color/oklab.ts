// The Oklab and OKHSL colour spaces, as Björn Ottosson defines them: https://bottosson.github.io/posts/colorpicker/

export type Triple = [number, number, number];

const toLinear = (value: number): number => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
const fromLinear = (value: number): number => (value <= 0.0031308 ? value * 12.92 : 1.055 * value ** (1 / 2.4) - 0.055);

function linearRgb(lightness: number, chroma: number, hue: number): Triple {
  const a = chroma * Math.cos((hue * Math.PI) / 180);
  const b = chroma * Math.sin((hue * Math.PI) / 180);
  const l = (lightness + 0.3963377774 * a + 0.2158037573 * b) ** 3;
  const m = (lightness - 0.1055613458 * a - 0.0638541728 * b) ** 3;
  const s = (lightness - 0.0894841775 * a - 1.291485548 * b) ** 3;
  return [
    4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s,
    -1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s,
    -0.0041960863 * l - 0.7034186147 * m + 1.707614701 * s,
  ];
}

/** The largest value up to `high` that still `fits`. */
function bisect(high: number, fits: (value: number) => boolean): number {
  if (fits(high)) return high;
  let low = 0;
  for (let step = high / 2; step > 1e-5; step /= 2) if (fits(low + step)) low += step;
  return low;
}

function chromaInGamut(lightness: number, hue: number, wanted: number): number {
  return bisect(wanted, (chroma) => linearRgb(lightness, chroma, hue).every((part) => part > -1e-4 && part < 1.0001));
}

/** A colour that sRGB cannot show keeps its lightness and hue, and gives up chroma. */
export function oklchToRgb(lightness: number, chroma: number, hue: number): Triple {
  const linear = linearRgb(lightness, chromaInGamut(lightness, hue, chroma), hue);
  return linear.map((part) => Math.round(255 * fromLinear(Math.min(1, Math.max(0, part))))) as Triple;
}

export function rgbToOklch(...rgb: Triple): Triple {
  const [red, green, blue] = rgb.map((part) => toLinear(part / 255)) as Triple;
  const l = Math.cbrt(0.4122214708 * red + 0.5363325363 * green + 0.0514459929 * blue);
  const m = Math.cbrt(0.2119034982 * red + 0.6806995451 * green + 0.1073969566 * blue);
  const s = Math.cbrt(0.0883024619 * red + 0.2817188376 * green + 0.6299787005 * blue);
  const a = 1.9779984951 * l - 2.428592205 * m + 0.4505937099 * s;
  const b = 0.0259040371 * l + 0.7827717662 * m - 0.808675766 * s;
  const hue = ((Math.atan2(b, a) * 180) / Math.PI + 360) % 360;
  return [0.2104542553 * l + 0.793617785 * m - 0.0040720468 * s, Math.hypot(a, b), hue];
}

const K1 = 0.206;
const K2 = 0.03;
const K3 = (1 + K1) / (1 + K2);

export function oklabToOkhslLightness(lightness: number): number {
  const toe = K3 * lightness - K1;
  return (toe + Math.sqrt(toe * toe + 4 * K2 * K3 * lightness)) / 2;
}

/** How saturation, from 0 to 1, maps to chroma at one lightness and hue. */
function saturationCurve(lightness: number, hue: number): (saturation: number) => number {
  const a = Math.cos((hue * Math.PI) / 180);
  const b = Math.sin((hue * Math.PI) / 180);
  const steepest = bisect(1, (slope) => Math.min(...linearRgb(1, slope, hue)) >= 0);
  const cusp = Math.cbrt(1 / Math.max(...linearRgb(1, steepest, hue)));
  const most = chromaInGamut(lightness, hue, 0.5);
  const triangle = Math.min(lightness * steepest, ((1 - lightness) * cusp * steepest) / (1 - cusp));
  const sTail = -2.13704948 - 10.02301043 * b + a * (-4.24894561 + 5.38770819 * b + 4.69891013 * a);
  const tTail = -0.27087943 + 0.6122399 * b + a * (0.00299215 - 0.45399568 * b - 0.14661872 * a);
  const s = 0.11516993 + 1 / (7.4477897 + 4.1590124 * b + a * (-2.19557347 + 1.75198401 * b + a * sTail));
  const t = 0.11239642 + 1 / (1.6132032 - 0.68124379 * b + a * (0.40370612 + 0.90148123 * b + a * tTail));
  const middle = (0.9 * most) / triangle / ((lightness * s) ** -4 + ((1 - lightness) * t) ** -4) ** 0.25;
  const base = ((lightness * 0.4) ** -2 + ((1 - lightness) * 0.8) ** -2) ** -0.5;
  return (saturation) => {
    const [share, from, to, slope] =
      saturation < 0.8
        ? [saturation / 0.8, 0, middle, 0.8 * base]
        : [(saturation - 0.8) / 0.2, middle, most, (0.3125 * middle * middle) / base];
    return from + (share * slope) / (1 - (1 - slope / (to - from)) * share);
  };
}

export function okhslToRgb(hue: number, saturation: number, light: number): Triple {
  const lightness = (light * light + K1 * light) / (K3 * (light + K2));
  const chroma = light <= 0 || light >= 1 ? 0 : saturationCurve(lightness, hue)(saturation);
  return oklchToRgb(lightness, chroma, hue);
}

export function oklchToOkhsl(lightness: number, chroma: number, hue: number): Triple {
  const light = oklabToOkhslLightness(lightness);
  if (chroma < 1e-4) return [0, 0, light];
  const curve = saturationCurve(lightness, hue);
  return [hue, bisect(1, (saturation) => curve(saturation) <= chroma), light];
}
