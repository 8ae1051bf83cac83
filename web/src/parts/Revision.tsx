/** The card of one scan, around what it changed. */
import type { ReactNode } from "react";
import type { Moment } from "../data/documents";
import { When } from "./Status";

export function Revision({ of, children }: { of: Omit<Moment, "differences">; children: ReactNode }) {
  return (
    <li className="card">
      <h2>
        Revision {of.revision}
        <small>
          <When time={of.at} />
        </small>
        <small className="last clipped">{of.inputs.join(", ")}</small>
      </h2>
      {children}
    </li>
  );
}
