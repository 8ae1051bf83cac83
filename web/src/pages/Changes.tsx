/** What each scan changed, in all assets. */

import { SearchX } from "lucide-react";
import type { Changes as Listing, HistoryEvent } from "../data/documents";
import { useDocument } from "../data/loading";
import { at, groupBy } from "../lists";
import { Changed } from "../parts/Changed";
import { Finder, matches } from "../parts/Finder";
import { useMore } from "../parts/More";
import { Place } from "../parts/Place";
import { Revision } from "../parts/Revision";
import { Await, Empty } from "../parts/States";
import { useTitle } from "../parts/title";
import { amend, type Route } from "../route";
import { counted, placeName } from "../words";

export function Changes({ query }: Route) {
  useTitle("History");
  const text = query.get("q") ?? "";
  return (
    <Await loading={useDocument<Listing>("history.json")}>
      {({ events, left_out: leftOut }) => {
        const found = events.filter((e) =>
          matches([placeName(e.table, e.column), e.subject].join(" "), text),
        );
        const revisions = groupBy(found, (event) => event.revision);
        for (const event of events)
          if (leftOut[event.revision] && !revisions.has(event.revision)) revisions.set(event.revision, []);
        return (
          <div className="page">
            <h1>History</h1>
            <p className="lead">What the latest scans changed. An asset's own history is on its page.</p>
            <div className="tools">
              <Finder value={text} onChange={(q) => amend({ q }, true)} label="Filter by asset or column" />
            </div>
            <ol className="history">
              {[...groupBy(events, (event) => event.revision)]
                .filter(([number]) => revisions.has(number))
                .map(([number, all]) => (
                  <Entry
                    key={number}
                    first={at(all, 0)}
                    events={revisions.get(number) ?? []}
                    leftOut={leftOut[number] ?? 0}
                  />
                ))}
            </ol>
            {!revisions.size && (
              <div className="card">
                <Empty icon={SearchX} title="No change matches" />
              </div>
            )}
          </div>
        );
      }}
    </Await>
  );
}

function Entry({ first, events, leftOut }: { first: HistoryEvent; events: HistoryEvent[]; leftOut: number }) {
  const [shown, more] = useMore(events, 12);
  return (
    <Revision of={first}>
      {shown.map((event, position) => (
        <Changed key={position} {...event} what={event.change}>
          <Place
            id={event.change === "removed" ? null : event.id}
            table={event.table}
            column={event.column}
          />
        </Changed>
      ))}
      {more ||
        (leftOut > 0 && (
          <p className="aside">
            It has {counted(leftOut, "more change")}, which <code>headwater history --full</code> lists.
          </p>
        ))}
    </Revision>
  );
}
