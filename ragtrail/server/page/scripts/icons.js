import { svg } from "./dom.js";

const circle = (x, y, radius) => `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`;

const PATHS = {
  ask: "M6 4h12a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2h-7l-4 4v-4H6a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2z",
  audit: `${circle(5, 18, 2)}${circle(19, 6, 2)}M7 18h8a3 3 0 0 0 0-6H9a3 3 0 0 1 0-6h8`,
  sources: "M12 4l9 4.5-9 4.5-9-4.5zM3 12.5l9 4.5 9-4.5M3 16.5l9 4.5 9-4.5",
  manage: "M4 13l2.5-8h11l2.5 8v6H4zM4 13h5l1 2.5h4l1-2.5h5",
  review: "M4 6l2 2 3-4M4 16l2 2 3-4M13 7h7M13 17h7",
  usage: "M5 20v-7M12 20V4M19 20V9",
  bell: "M6 10a6 6 0 0 1 12 0v4l2 3H4l2-3zM10 20h4",
  document: "M7 3h7l5 5v11a2 2 0 0 1-2 2H7a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2zM14 3v5h5M9 13h6M9 17h4",
  send: "M12 19V5M6 11l6-6 6 6",
  back: "M19 12H5M11 6l-6 6 6 6",
  close: "M6 6l12 12M18 6L6 18",
  plus: "M12 5v14M5 12h14",
  check: "M5 13l4 4L19 7",
  good: "M8 11v9H4v-9zM8 11l4-7c2 0 3 1 2.5 3L14 10h4.5a2 2 0 0 1 2 2.4l-1.2 6a2 2 0 0 1-2 1.6H8",
  bad: "M16 13V4h4v9zM16 13l-4 7c-2 0-3-1-2.5-3l.5-3H5.5a2 2 0 0 1-2-2.4l1.2-6a2 2 0 0 1 2-1.6H16",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  outside: "M14 4h6v6M20 4l-9 9M18 14v6H4V6h6",
  warning: "M12 4l9 16H3zM12 10v4M12 17v.1",
  info: `${circle(12, 12, 9)}M12 11v5M12 8v.1`,
  lock: "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
  eye: `M2 12c5-9 15-9 20 0c-5 9-15 9-20 0z${circle(12, 12, 2.5)}`,
  clock: `${circle(12, 12, 9)}M12 7v5l3 2`,
  search: `${circle(11, 11, 6)}M16 16l4 4`,
  person: `${circle(12, 8, 4)}M4 21c1-8 15-8 16 0`,
  theme: "M20 14A8.5 8.5 0 1 1 10 4a6.5 6.5 0 0 0 10 10z",
};

export function icon(name) {
  return svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: PATHS[name] }));
}
