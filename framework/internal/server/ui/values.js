// Puts a slot's value in words, with its unit or its zone.

const MOMENT = /^(\d{4}-\d\d-\d\d)T(\d\d:\d\d)(:\d\d)[.\d]*(Z|[+-]\d\d:\d\d)$/;
const SIGNS = { percent: "%", celsius: " °C", fahrenheit: " °F", kelvin: " K", degree: "°", unknown: "" };
const COUNTED = ["second", "minute", "hour", "day", "week", "month", "quarter", "year", "cent"];

// A moment is shown as the server wrote it: a Date would move it to the reader's zone.
function moment([, day, clock, seconds, offset], grain) {
  const zone = offset === "Z" || offset === "+00:00" ? "UTC" : "UTC" + offset;
  if (grain === "second") return `${day} ${clock}${seconds} ${zone}`;
  if (grain === "minute" || grain === "hour") return `${day} ${clock} ${zone}`;
  return grain === "day" ? `${day} ${zone}` : `the ${grain} from ${day} ${zone}`;
}

function quantity(value, unit) {
  if (Object.hasOwn(SIGNS, unit)) return value + SIGNS[unit];
  if (/^\p{Sc}$/u.test(unit)) return unit + value;
  return `${value} ${unit}${COUNTED.includes(unit) && value !== 1 ? "s" : ""}`;
}

function single({ value, unit, grain }) {
  const parts = grain && MOMENT.exec(value);
  if (parts) return moment(parts, grain);
  const text = typeof value === "string" ? value : JSON.stringify(value);
  return typeof unit === "string" ? quantity(typeof value === "number" ? value : text, unit) : text;
}

function interval({ from, to }) {
  // An interval of time stops short of its end.
  const until = (from ?? to).grain ? "until" : "to";
  // A zone that both ends share is said once.
  if (from && to) return `from ${single(from)} ${until} ${single(to)}`.replace(/( UTC\S*)( until .*\1)$/, "$2");
  return from ? `from ${single(from)}` : `${until === "to" ? "up to" : until} ${single(to)}`;
}

export function describe({ value, additional_info: info }) {
  return info?.type === "interval" && (info.from || info.to) ? interval(info) : single({ ...info, value });
}
