/** Ranks assets and columns for what has been typed, in the order of `analysis/search.py`. */

import type { Asset } from "../data/atlas";
import type { Term } from "../data/documents";
import { at } from "../lists";

export type Match = "name" | Term[0];

export interface Hit {
  asset: Asset;
  column: string | null;
  match: Match;
  /** What matched. */
  text: string;
}

const WEIGHTS: Record<Match, number> = { url: 0, name: 0, alias: 1, column: 1, description: 4 };
/** Further columns of the same name come later, or a common one would bury the assets that match. */
const LEADING_NAMESAKES = 4;
const MOST_WORDS = 20;
const LONGEST_TEXT = 10_000;

export function wordsOf(typed: string): string[] {
  return typed
    .toLowerCase()
    .split(/[\s.]+/)
    .filter(Boolean)
    .slice(0, MOST_WORDS);
}

function plainUrl(url: string): string {
  return url
    .trim()
    .toLowerCase()
    .replace(/^(https?:\/\/)?(www\.)?/, "")
    .replace(/\/+$/, "");
}

/** A pasted URL often has a tab, a slug or filters after the asset's own. */
function likeness(pasted: string, own: string): number | null {
  if (pasted === own) return -3;
  if (pasted.startsWith(own) && "/?#&-".includes(pasted.charAt(own.length))) return -2;
  const bare = (url: string) => url.replace(/\/*([?#].*)?$/, "");
  return bare(pasted) === bare(own) ? -1 : null;
}

/** A whole name beats the start of one, which beats a part. */
function closeness(text: string, words: string[]): number {
  const joined = `_${text.replace(/[\s.]+/g, "_")}`;
  const whole =
    words.join("_") === text.split(".").at(-1) || words.join(" ") === text.replace(/[\s.]+/g, " ");
  return whole ? 0 : words.every((word) => joined.includes(`_${word}`)) ? 2 : 3;
}

/** Among equals, the shorter text wins. */
function rank(match: Match, text: string, words: string[]): number {
  return (WEIGHTS[match] + closeness(text, words)) * LONGEST_TEXT + text.length;
}

export function search(assets: Asset[], terms: Term[], typed: string, limit: number): Hit[] {
  const [words, url] = [wordsOf(typed), plainUrl(typed)];
  const last = words.at(-1);
  if (last === undefined) return [];
  const tables = assets.map((asset) => asset.table.toLowerCase());
  const found: { rank: number; match: Match; text: string; nodes: number[]; columns: Term[3] }[] = [];
  tables.forEach((table, node) => {
    if (!words.every((word) => table.includes(word))) return;
    found.push({ rank: rank("name", table, words), match: "name", text: table, nodes: [node], columns: [] });
  });
  const holders = (nodes: number[], wanted: string[]): number[] => {
    const place = (node: number) =>
      2 * (wanted.length && closeness(at(tables, node), wanted)) +
      Number(at(assets, node).layer === "consumer");
    return nodes
      .filter((node) => wanted.every((word) => at(tables, node).includes(word)))
      .sort((a, b) => place(a) - place(b));
  };
  for (const [match, text, all, columns] of terms) {
    const lower = text.toLowerCase();
    const missing = words.filter((word) => !lower.includes(word));
    if (match === "url") {
      const like = likeness(url, text);
      if (like !== null)
        found.push({ rank: like * LONGEST_TEXT - text.length, match, text, nodes: all, columns });
    } else if (match === "column" && lower.includes(last)) {
      const nodes = holders(all, missing);
      const best = rank(
        match,
        lower,
        words.filter((word) => lower.includes(word)),
      );
      found.push(
        { rank: best, match, text, nodes: nodes.slice(0, LEADING_NAMESAKES), columns },
        { rank: best + 2 * LONGEST_TEXT, match, text, nodes: nodes.slice(LEADING_NAMESAKES), columns },
      );
    } else if (!missing.length) {
      found.push({ rank: rank(match, lower, words), match, text, nodes: all, columns });
    }
  }

  const hits = new Map<string, Hit>();
  for (const { match, text, nodes, columns } of found.sort((a, b) => a.rank - b.rank)) {
    for (const [position, node] of nodes.entries()) {
      const column = match === "column" ? text : (columns[position] ?? null);
      const key = JSON.stringify([node, column]);
      if (hits.size === limit) return [...hits.values()];
      if (!hits.has(key)) hits.set(key, { asset: at(assets, node), column, match, text });
    }
  }
  return [...hits.values()];
}
