// Numbers for people to read, and round ones for axes and sliders.

const formatter = (options: Intl.NumberFormatOptions) => {
  const format = new Intl.NumberFormat("en", options);
  return (value: number): string => format.format(value);
};

export const count = formatter({});
const precise = formatter({ maximumSignificantDigits: 4 });
const whole = formatter({ maximumFractionDigits: 0 });
const compact = formatter({ notation: "compact", maximumSignificantDigits: 4 });

const isExtreme = (value: number): boolean =>
  value !== 0 && (Math.abs(value) >= 1e15 || Math.abs(value) < 1e-4);
const scientific = (value: number): string => Number(value.toPrecision(4)).toExponential();

/** A measured value, to about four figures. */
export function figure(value: number): string {
  if (isExtreme(value)) return scientific(value);
  return Math.abs(value) >= 1000 ? whole(value) : precise(value);
}

/** Short enough for an axis. */
export function brief(value: number): string {
  return Math.abs(value) >= 1e4 && !isExtreme(value) ? compact(value) : figure(value);
}

export function counted(amount: number, noun: string): string {
  return `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

/** The least of 1, 2 or 5 times a power of ten that is at least `least`. */
export function roundUp(least: number): number {
  const power = Math.floor(Math.log10(least));
  const candidates = [1, 2, 5, 10].map((digit) => Number(`${digit}e${power}`));
  return candidates.find((candidate) => candidate >= least) ?? least;
}

/** The multiples of `step` from `low` to `high`. */
export function multiples(low: number, high: number, step: number): number[] {
  const first = Math.ceil(low / step - 1e-9);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from(
    { length: Number.isFinite(length) ? length : 0 },
    (_, index) => (first + index) * step,
  );
}

/** A probability to three figures or so, as the command writes it. */
export function percent(share: number): string {
  const value = share * 100;
  if (value === 0) return "0%";
  if (value < 0.001) return `${value.toExponential(1)}%`;
  if (value > 99.99) return share < 1 - 1e-9 ? ">99.99%" : "100%";
  return `${value.toFixed(value < 0.1 ? 4 : 2)}%`;
}
