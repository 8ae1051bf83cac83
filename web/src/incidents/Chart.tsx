/** A measurement over time, against its expected band. */

import type { Series, SeriesPoint } from "../data/documents";
import { at, distinct } from "../lists";
import { asGains, figure, ticks } from "./scales";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [1120, 240, 84, 36, 14, 30];
const MOST_DATES = 7;
const LONE_BAND = 30;

export function Chart({ series }: { series: Series }) {
  const { title, table, unit, points } = asGains(series);
  if (!points.length) return null;
  const [first, last] = [at(points, 0), at(points, points.length - 1)];
  const levels = ticks(points, unit);
  const [floor, ceiling] = [at(levels, 0), at(levels, levels.length - 1)];
  const [start, span] = [Date.parse(first.at), Date.parse(last.at) - Date.parse(first.at)];
  const x = (point: SeriesPoint) =>
    LEFT + (span ? (Date.parse(point.at) - start) / span : 0.5) * (WIDTH - LEFT - RIGHT);
  const y = (value: number) => TOP + ((ceiling - value) / (ceiling - floor)) * (HEIGHT - TOP - BOTTOM);
  const banded = points.filter(({ low, high }) => low !== null || high !== null);
  const edge = (point: SeriesPoint, limit: number, shift = 0) => `${x(point) + shift},${y(limit)}`;
  // The band of a single point would have no width.
  const shifts = banded.length === 1 ? [-LONE_BAND, LONE_BAND] : [0];
  const band = [
    ...banded.flatMap((p) => shifts.map((shift) => edge(p, p.high ?? ceiling, shift))),
    ...banded.flatMap((p) => shifts.map((shift) => edge(p, p.low ?? floor, shift))).reverse(),
  ];
  const spaced = Array.from({ length: MOST_DATES }, (_, step) => start + (span * step) / (MOST_DATES - 1));
  const dated = distinct(spaced.map((time) => points.find((point) => Date.parse(point.at) >= time) ?? last));
  const style: Intl.DateTimeFormatOptions =
    span < 3 * 86_400_000
      ? { weekday: "short", hour: "numeric", minute: "numeric" }
      : { month: "short", day: "numeric" };
  const told = ({ value, low, high }: SeriesPoint) => {
    const limits = [
      low !== null && `at least ${figure(low, unit)}`,
      high !== null && `at most ${figure(high, unit)}`,
    ].filter(Boolean);
    return figure(value, unit) + (limits.length ? `, expected ${limits.join(" and ")}` : "");
  };
  return (
    <figure className="card chart">
      <h2>
        {title} <small>{table}</small>
        <small className="last">
          <i className="swatch" /> Expected
        </small>
      </h2>
      <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={`${title}: ${told(last)}`}>
        {levels.map((level) => (
          <g key={level}>
            <line x1={LEFT} x2={WIDTH - RIGHT} y1={y(level)} y2={y(level)} />
            <text x={LEFT - 10} y={y(level) + 4} textAnchor="end">
              {figure(level, unit, ceiling)}
            </text>
          </g>
        ))}
        {dated.map((point) => (
          <text key={point.at} x={x(point)} y={HEIGHT - 8} textAnchor="middle">
            {new Date(point.at).toLocaleString("en", style)}
          </text>
        ))}
        <polygon points={band.join(" ")} />
        <polyline points={points.map((point) => edge(point, point.value)).join(" ")} />
        {points.map((point) => (
          <circle
            key={point.at}
            cx={x(point)}
            cy={y(point.value)}
            r={point.standing === "anomalous" ? 5 : 3}
            data-standing={point.standing}
          >
            <title>{`${new Date(point.at).toLocaleString()}: ${told(point)}`}</title>
          </circle>
        ))}
      </svg>
    </figure>
  );
}
