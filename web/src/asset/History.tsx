/** The History tab: what each scan changed in an asset. */

import { History as HistoryIcon } from "lucide-react";
import type { Moment } from "../data/documents";
import { Changed } from "../parts/Changed";
import { useMore } from "../parts/More";
import { Revision } from "../parts/Revision";
import { Empty } from "../parts/States";
import type { View } from "./view";

export function History({ page: { history } }: View) {
  if (!history.length) {
    return (
      <Empty icon={HistoryIcon} title="No change is on record">
        <p>Each scan that changes this asset adds an entry here.</p>
      </Empty>
    );
  }
  return (
    <div className="tab">
      <ol className="history">
        {history.map((moment) => (
          <Entry key={moment.revision} moment={moment} />
        ))}
      </ol>
      {history.length === 1 && (
        <p className="aside">Each later scan that changes this asset adds an entry here.</p>
      )}
    </div>
  );
}

function Entry({ moment }: { moment: Moment }) {
  const [shown, more] = useMore(moment.differences, 12);
  return (
    <Revision of={moment}>
      {shown.map((difference, position) => (
        <Changed key={position} {...difference} />
      ))}
      {more}
    </Revision>
  );
}
