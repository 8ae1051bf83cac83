/** What a view of the graph shows, before it has a layout: boxes, and links between them or their rows. */

import type { Asset, Direction } from "../data/atlas";
import type { Effect } from "../data/documents";
import { at, groupBy } from "../lists";

export const MOST_BOXES = 600;

export interface Row {
  column: string;
  /** The chosen column, one that only decides rows, or what a change does to it. */
  mark?: "chosen" | "aside" | Effect;
}

export interface Note {
  tone: "quiet" | "doubt";
  text: string;
}

export interface AssetBox {
  type: "asset";
  id: string;
  side: Direction | "focus";
  asset: Asset;
  rows: Row[];
  notes: Note[];
  /** Whether it lists all its columns. Absent where it can't. */
  listing?: boolean;
  /** On each side, how many neighbours are not drawn, and whether the user opened it. */
  hidden?: Record<Direction, number>;
  opened?: Record<Direction, boolean>;
  effect?: Effect;
  /** False if it may escape the effect. */
  certain?: boolean;
  /** Its name on two lines, in a picture that would be too wide with one. */
  lines?: [string, string];
}

export interface CrowdBox {
  type: "crowd";
  id: string;
  side: Direction;
  members: Asset[];
}

export type Box = AssetBox | CrowdBox;

export type LinkKind = "table" | "value" | "rows" | "through";

export interface Link {
  from: string;
  fromColumn: string | null;
  to: string;
  toColumn: string | null;
  /** `through` stands for a path through assets that a filter hides. */
  kind: LinkKind;
  certain: boolean;
  effect?: Effect;
}

export interface Scene {
  /** Views with one name are states of one picture, so the viewport is kept between them. */
  name: string;
  /** The focus first, then the nearest. */
  boxes: Box[];
  links: Link[];
  /** It has buttons that add to it. A scene that has none is an answer, to be seen whole. */
  grows?: boolean;
  /** How many assets a filter hides. */
  filtered: number;
  /** It has more than can be drawn. */
  cut: boolean;
}

export function assetBox(asset: Asset, side: AssetBox["side"]): AssetBox {
  const doubts = { unknown: "Could not be analysed", partial: "Only partly analysed" };
  const text = asset.coverage === "unknown" || asset.coverage === "partial" ? doubts[asset.coverage] : null;
  return { type: "asset", id: asset.id, side, asset, rows: [], notes: text ? [{ tone: "doubt", text }] : [] };
}

/** Finding no reader proves that there is none only if everything could be read, and no log shows a use. */
export function unreadNote(doubted: boolean, queried: boolean): Note {
  if (doubted) return { tone: "doubt", text: "Readers may be missing" };
  return { tone: "quiet", text: queried ? "Only logged queries read this" : "Nothing reads this" };
}

/** Take out the assets that are not kept, joining what they stood between, and those past the limit. */
export function narrowed(scene: Scene, keep: (asset: Asset) => boolean): Scene {
  const hides = (box: Box) => box.type === "asset" && box.side !== "focus" && !keep(box.asset);
  const hidden = new Set(scene.boxes.filter(hides).map((box) => box.id));
  const kept = scene.boxes.filter((box) => !hidden.has(box.id));
  const boxes = kept.slice(0, MOST_BOXES);
  const drawn = new Set(boxes.map((box) => box.id));
  const leaving = groupBy(scene.links, (link) => link.from);
  const links = new Map<string, Link>();
  const ends = (link: Link) => JSON.stringify([link.from, link.fromColumn, link.to, link.toColumn]);

  const starts = scene.links.filter((link) => drawn.has(link.from));
  for (const link of starts) if (drawn.has(link.to)) links.set(ends(link) + link.kind, link);
  const direct = new Set([...links.values()].map(ends));
  const entering = starts.filter((link) => hidden.has(link.to));
  const passed = (first: Link[], follows: (link: Link) => boolean): Set<Link> => {
    const found = new Set(first.filter(follows));
    for (const link of found) {
      const onward = hidden.has(link.to) ? (leaving.get(link.to) ?? []).filter(follows) : [];
      for (const next of onward) if ([null, link.toColumn].includes(next.fromColumn)) found.add(next);
    }
    return found;
  };
  for (const group of groupBy(entering, (link) => JSON.stringify([link.from, link.fromColumn])).values()) {
    const { from, fromColumn } = at(group, 0);
    // A hidden way is only as sure as its least sure link.
    const sure = passed(group, (link) => link.certain);
    for (const link of passed(group, () => true)) {
      const certain = sure.has(link);
      const through: Link = { ...link, from, fromColumn, kind: "through", certain, effect: undefined };
      const isNew = !direct.has(ends(through)) && !links.get(ends(through))?.certain;
      if (drawn.has(link.to) && from !== link.to && isNew) links.set(ends(through), through);
    }
  }
  const cut = scene.cut || kept.length > boxes.length;
  return { ...scene, boxes, links: [...links.values()], filtered: hidden.size, cut };
}
