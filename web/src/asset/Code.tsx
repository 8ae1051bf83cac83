/** The SQL tab: the code that writes an asset, with the chosen column's lines marked. */

import { ChevronDown, FileCode } from "lucide-react";
import { useEffect, useMemo, useRef, useState } from "react";
import { own } from "../data/source";
import { Copy } from "../parts/Copy";
import { Menu } from "../parts/Menu";
import { Tail } from "../parts/Names";
import { Tokens } from "../parts/Sql";
import { Empty } from "../parts/States";
import { tokenLines } from "../parts/tokens";
import { amend } from "../route";
import { counted, kindName, number } from "../words";
import { ColumnPicker } from "./ColumnPicker";
import type { View } from "./view";

const LINES_AT_ONCE = 3000;

export function Code({ page: { asset, marks }, column, query }: View) {
  const linesOf = (script: number, form: "sql" | "template") =>
    own(marks[script]?.[form] ?? {}, column ?? "") ?? [];
  const marked = Math.max(
    0,
    asset.code.findIndex((_, script) => linesOf(script, "sql").length),
  );
  const script = asset.code[Number(query.get("script") ?? NaN)] ? Number(query.get("script")) : marked;
  const code = asset.code[script];
  if (!code) {
    return (
      <Empty icon={FileCode} title="No SQL writes this asset">
        <p>
          {asset.coverage === "origin"
            ? `Nothing that was scanned feeds this ${kindName(asset.kind)}.`
            : "Its lineage does not come from SQL that was scanned."}
          {asset.file && (
            <>
              {" "}
              It is defined in <code>{asset.file}</code>.
            </>
          )}
        </p>
      </Empty>
    );
  }
  const template = code.template !== code.sql ? code.template : null;
  // A column that a macro writes has no line of its own in the file, so its compiled lines are shown.
  const onlyCompiled = linesOf(script, "sql").length > 0 && !linesOf(script, "template").length;
  const compiled =
    template === null || (query.get("form") ?? (onlyCompiled ? "compiled" : "")) === "compiled";
  const [text, lines] = compiled
    ? [code.sql, linesOf(script, "sql")]
    : [template, linesOf(script, "template")];
  const name = <Tail className="place" text={code.file ?? code.input} />;
  return (
    <div className="code-tab">
      <div className="tools">
        {template !== null && (
          <div className="segments">
            <button aria-pressed={!compiled} onClick={() => amend({ form: "source" })}>
              Source
            </button>
            <button aria-pressed={compiled} onClick={() => amend({ form: "compiled" })}>
              Compiled
            </button>
          </div>
        )}
        {asset.columns.length > 0 && <ColumnPicker columns={asset.columns} column={column} />}
        {column !== null && (
          <span className="hint" role="status">
            {lines.length ? `${counted(lines.length, "line")} marked` : "No line of this text names it"}
          </span>
        )}
        {code.stands_in && (
          <span className="hint">
            Written to follow the columns; it may compute other values than the original
          </span>
        )}
        <span className="last row">
          {asset.code.length === 1 ? (
            name
          ) : (
            <Menu
              align="right"
              name="Choose a script"
              label={
                <>
                  {name}{" "}
                  <small>
                    {script + 1} of {asset.code.length}
                  </small>
                </>
              }
            >
              {(close) =>
                asset.code.map((each, position) => (
                  <button
                    key={position}
                    className="menu-item"
                    aria-current={position === script}
                    onClick={() => {
                      amend({ script: `${position}` });
                      close();
                    }}
                  >
                    <small>{position + 1}</small> <Tail text={each.file ?? each.input} />
                  </button>
                ))
              }
            </Menu>
          )}
          {code.dialect && <span className="chip">{code.dialect}</span>}
          <Copy text={text} label="Copy" />
        </span>
      </div>
      <Listing key={`${script} ${compiled} ${column}`} text={text} marked={lines} />
    </div>
  );
}

function Listing({ text, marked }: { text: string; marked: number[] }) {
  const frame = useRef<HTMLDivElement>(null);
  const lines = useMemo(() => tokenLines(text.trimEnd()), [text]);
  const [count, setCount] = useState(Math.max(LINES_AT_ONCE, (marked.at(-1) ?? 0) + 100));
  const [visited, setVisited] = useState(0);
  useEffect(() => {
    const found = frame.current?.querySelectorAll(".marked") ?? [];
    found[visited % found.length]?.scrollIntoView({ block: "center", inline: "start" });
  }, [visited]);
  return (
    <div className="listing" ref={frame} tabIndex={0} role="region" aria-label="SQL">
      <pre>
        {lines.slice(0, count).map((tokens, position) => (
          <div
            key={position}
            className={marked.includes(position + 1) ? "marked" : undefined}
            data-line={position + 1}
          >
            <Tokens tokens={tokens} />
            {"\n"}
          </div>
        ))}
      </pre>
      {lines.length > count && (
        <button className="button plain show-more" onClick={() => setCount(count + LINES_AT_ONCE)}>
          Show more of the other {number(lines.length - count)} lines
        </button>
      )}
      {(marked.at(-1) ?? 0) - (marked[0] ?? 0) > 10 && (
        <button className="button next-mark" onClick={() => setVisited(visited + 1)}>
          <ChevronDown /> Next marked line ({(visited % marked.length) + 1} of {marked.length})
        </button>
      )}
    </div>
  );
}
