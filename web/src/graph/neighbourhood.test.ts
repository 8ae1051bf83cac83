import { expect, test } from "vitest";
import type { Asset } from "../data/atlas";
import { filterOf } from "./filters";
import { neighbourhood } from "./neighbourhood";
import { sample } from "./samples";
import { MOST_BOXES, narrowed, unreadNote, type Scene } from "./scene";

function around(focus: Asset, address = ""): Scene {
  const query = new URLSearchParams(address);
  return narrowed(neighbourhood(focus, query, unreadNote(false, false)), filterOf(query));
}

const ids = ({ boxes }: Scene) => boxes.map((box) => box.id).sort();
const fan = (size: number) => Array.from({ length: size }, (_, reader) => `hub>r${reader}`);

test("two levels are drawn each way, and a box counts the neighbours that are not", () => {
  const scene = around(sample(["a>b>c>d>e>f>g", "x>b"])("d"));
  expect(ids(scene)).toEqual(["b", "c", "d", "e", "f"]);
  expect(scene.boxes.find((box) => box.id === "b")).toMatchObject({ hidden: { up: 2, down: 0 } });
});

test.each([
  ["down=99", 11],
  ["down=-1", 1],
  ["down=many", 3],
])("%s draws %i boxes", (address, count) => {
  const chain = Array.from({ length: 20 }, (_, step) => `s${step}`).join(">");
  expect(around(sample([chain])("s0"), address).boxes).toHaveLength(count);
});

test("a cycle is drawn once", () => {
  const scene = around(sample(["a>b>c>a"])("a"), "up=10&down=10");
  expect([ids(scene), scene.links.length]).toEqual([["a", "b", "c"], 3]);
});

test("a crowd keeps its consumers in view, and loses no one", () => {
  const { boxes } = around(sample(fan(30), { r29: "consumer" })("hub"));
  const members = boxes.flatMap((box) => (box.type === "crowd" ? box.members : []));
  expect(boxes.map((box) => box.id)).toContain("r29");
  expect([boxes.length, members.length]).toEqual([7, 25]);
});

test("a graph past the limit says that it was cut", () => {
  const scene = around(sample(fan(MOST_BOXES + 5))("hub"), "unfold=down:hub");
  expect([scene.boxes.length, scene.cut]).toEqual([MOST_BOXES, true]);
});

test("a filter joins what stood on both sides of the hidden, unless a link does already", () => {
  const asset = sample(["a>b>c>d", "a>e", "b>e"], { b: "staging", c: "staging" });
  const { links, filtered } = around(asset("a"), "down=3&layer=mart");
  expect(links.map(({ from, to, kind }) => `${from} ${kind} ${to}`)).toEqual(["a table e", "a through d"]);
  expect(filtered).toBe(2);
});

test("a way through hidden assets is certain only if one with no guess in it is", () => {
  const asset = sample(["a>b>c>d", "c>e", "a>f>e"], { b: "staging", c: "staging", f: "staging" });
  asset("c").guessed.push(asset("b"));
  const { links } = around(asset("a"), "down=3&layer=mart");
  expect(links.map(({ to, certain }) => `${to} ${certain}`).sort()).toEqual(["d false", "e true"]);
});

test("only a log or a doubt keeps an unread asset from being called so", () => {
  const notes = [unreadNote(false, false), unreadNote(false, true), unreadNote(true, true)];
  expect(notes.map(({ tone, text }) => [tone, text.startsWith("Nothing")])).toEqual([
    ["quiet", true],
    ["quiet", false],
    ["doubt", false],
  ]);
});
