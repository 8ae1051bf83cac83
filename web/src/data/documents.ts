/** Generated from export/site/documents.py by `make -C web types`. Do not edit. */

export interface Affected {
  id: string;
  table: string;
  column: string | null;
  kind: AssetKind | "contract" | "test";
  effect: Effect;
  reason: string;
  location: string | null;
  owners: string[];
  certain: boolean;
  layer: Layer;
  formula: string | null;
  edits: Edit[];
  usage: string | null;
}

export interface Alert {
  id: number;
  key: string;
  incident: number | null;
  event: "closed" | "impact" | "opened";
  channel: string;
  recipient: string | null;
  title: string;
  state: "dropped" | "sent" | "waiting";
  created_at: string;
  attempts: number;
  tried_at: string | null;
  not_before: string | null;
  error: string | null;
  receipt: string | null;
  follows: number | null;
}

export interface AssetDetails {
  id: string;
  table: string;
  column: string | null;
  kind: AssetKind;
  layer: Layer;
  coverage: Coverage;
  columns: Column[];
  open: boolean;
  description: string | null;
  owners: string[];
  tags: string[];
  relation: string[];
  platform: string | null;
  aliases: string[];
  file: string | null;
  url: string | null;
  loader: string | null;
  materialization: string | null;
  meta: Partial<Record<string, unknown>>;
  details: Partial<Record<string, unknown>>;
  inputs: string[];
  code: Code[];
  tests: TestResult[];
  runs: Run[];
  upstream: Edge[];
  downstream: Edge[];
  problems: Problem[];
  unknown: Unknown[];
  deprecated: Deprecation[];
  server: string | null;
  writers: Writer[];
  usage: Use[];
}

export type AssetKind = "api" | "application" | "chart" | "dashboard" | "export" | "file" | "metric" | "ml" | "model" | "notebook" | "query" | "seed" | "semantic_model" | "snapshot" | "source" | "sync" | "table" | "topic" | "view";

export interface AssetPage {
  target: string;
  asset: AssetDetails;
  marks: Marks[];
  history: Moment[];
}

export interface Atlas {
  version: string;
  nodes: Node[];
  owners: string[];
  tags: string[];
  former: Partial<Record<string, string>>;
}

export interface BadRun {
  check: "freshness" | "run" | "test";
  status: "failed" | "warning";
  id: string;
  table: string;
  column: string | null;
  detail: string;
  at: string | null;
  owners: string[];
  downstream: number;
}

export interface Cause {
  cause: "code_change" | "failed_run" | "failed_test" | "fanout" | "nulls" | "rows_lost" | "schema_change" | "source_values" | "stale";
  id: string;
  table: string;
  column: string | null;
  detail: string;
  location: string | null;
  certain: boolean;
  owners: string[];
  because: number | null;
  gives_expected: boolean;
  join: JoinFacts | null;
  rows: number | null;
  amount: number | null;
  inflation: number | null;
  origin: string | null;
  sql: string | null;
}

export interface Changes {
  events: HistoryEvent[];
  left_out: Partial<Record<number, number>>;
}

export interface Code {
  input: string;
  file: string | null;
  dialect: string;
  sql: string;
  template: string | null;
  stands_in: boolean;
}

export interface Column {
  name: string;
  type: string | null;
  description: string | null;
  tags: string[];
  pii: boolean;
  pii_type: string | null;
  meta: Partial<Record<string, unknown>> | null;
  certain: boolean;
}

export type Coverage = "full" | "origin" | "partial" | "table" | "unknown";

export interface Critical {
  id: string;
  table: string;
  kind: AssetKind;
  layer: Layer;
  owners: string[];
  downstream: number;
  consumers: number;
}

export interface Deprecation {
  column: string;
  note: string | null;
  readers: Edge[];
}

export interface Difference {
  what: "code" | "column_added" | "column_removed" | "column_retyped" | "created" | "formula" | "property" | "read_added" | "read_removed" | "rows";
  subject: string | null;
  before: string | null;
  after: string | null;
}

export interface Drops {
  answers: Partial<Record<string, string>>;
}

export interface Edge {
  upstream_table: string;
  upstream_column: string | null;
  downstream_table: string;
  downstream_column: string | null;
  kind: EdgeKind;
  role: Role | null;
  formula: string | null;
  location: string | null;
  certain: boolean;
  path: string | null;
  siblings: string[];
  evidence: Evidence[];
  upstream_id: string | null;
  downstream_id: string | null;
  witnesses: Witness[];
}

export type EdgeKind = "mention" | "rows" | "table" | "value";

export interface Edit {
  location: string | null;
  reason: string;
}

export type Effect = "breaks" | "changes" | "follows" | "precision";

export type Evidence = "declared" | "observed" | "parsed";

export interface Exposed {
  id: string;
  table: string;
  column: string | null;
  kind: AssetKind;
  effect: "changes";
  reason: string;
  location: string | null;
  owners: string[];
  certain: boolean;
  layer: Layer;
  url: string | null;
}

export interface Finding {
  check: "distribution" | "freshness" | "nulls" | "run" | "schema" | "test" | "uniqueness" | "volume";
  asset_id: string | null;
  table: string;
  column: string | null;
  detail: string;
  severity: "error" | "warning";
  since: string;
  metric: "age" | "duplicates" | "mean" | "new_mean" | "new_nulls" | "nulls" | "rows" | "spread" | null;
  value: number | null;
  expected: number | null;
  previous: number | null;
  job: string | null;
  columns: string[];
  evidence: string | null;
}

export type Form = "aggregated" | "derived" | "hashed" | "raw";

export interface Happening {
  at: string;
  event: "accepted" | "acknowledged" | "merged" | "muted" | "opened" | "resolved" | "unmuted";
  note: string | null;
}

export interface HistoryEvent {
  revision: number;
  at: string;
  inputs: string[];
  id: string;
  table: string;
  kind: AssetKind;
  column: string | null;
  change: "code" | "column_added" | "column_removed" | "column_retyped" | "created" | "formula" | "property" | "read_added" | "read_removed" | "rows" | "removed";
  subject: string | null;
  before: string | null;
  after: string | null;
}

export interface Idle {
  id: string;
  table: string;
  column: string | null;
  reason: string;
  status: "no_known_reader" | "unused";
  evidence: string;
  kind: AssetKind;
  layer: Layer;
  owners: string[];
  location: string | null;
  readers: string[];
  certain: boolean;
}

export interface Impact {
  id: string;
  table: string;
  column: string | null;
  action: "drop" | "rename" | "type" | "values";
  before: string | null;
  after: string | null;
  verdict: Verdict;
  counts: Partial<Record<Effect, Partial<Record<string, number>>>>;
  affected: Affected[];
  owners: string[];
  unknown: Unknown[];
  links: Link[];
  usage: Use | null;
}

export interface Incident {
  id: number;
  state: "accepted" | "acknowledged" | "merged" | "muted" | "open" | "resolved";
  severity: "error" | "warning";
  check: "distribution" | "freshness" | "nulls" | "run" | "schema" | "test" | "uniqueness" | "volume";
  asset_id: string | null;
  table: string;
  column: string | null;
  detail: string;
  opened_at: string;
  seen_at: string;
  closed_at: string | null;
  muted_until: string | null;
  merged_into: number | null;
  findings: Finding[];
  affected: Exposed[];
  affected_count: number;
  owners: string[];
  log: Happening[];
}

export interface IncidentDetails {
  incident: Incident;
  series: Series[];
  alerts: Alert[];
  target: string | null;
  causes: Cause[];
}

export interface Incidents {
  at: string | null;
  incidents: Incident[];
  by_asset: Partial<Record<string, number[]>>;
  watched: number;
  learning: number;
}

export interface InputState {
  name: string;
  type: string;
  scanned_at: string | null;
  error: string | null;
}

export interface JobState {
  input: string;
  id: string;
  name: string;
  system: string;
  kind: string;
  url: string | null;
  file: string | null;
  schedule: string | null;
  paused: boolean;
  owners: string[];
  last_run: Run | null;
}

export interface JoinFacts {
  clause: string;
  table: string;
  side: "left" | "right";
  key: string;
  keys: number | null;
  most: number | null;
}

export type Layer = "consumer" | "intermediate" | "mart" | "source" | "staging";

export interface Link {
  upstream_id: string;
  downstream_id: string;
}

export interface ListedProblem {
  code: string;
  severity: Severity;
  id: string | null;
  table: string | null;
  column: string | null;
  location: string | null;
  message: string;
}

export interface LogSpan {
  input: string;
  platforms: string[];
  first_day: string | null;
  last_day: string | null;
  days: number | null;
}

export interface Marks {
  sql: Partial<Record<string, number[]>>;
  template: Partial<Record<string, number[]>>;
}

export interface Moment {
  revision: number;
  at: string;
  inputs: string[];
  differences: Difference[];
}

export type Node = [
  id: string,
  key: string,
  table: string,
  kind: AssetKind,
  layer: Layer,
  coverage: Coverage,
  columns: number,
  pii: boolean,
  owners: number[],
  tags: number[],
  reads: number[],
  guessed: number[],
  failing: boolean,
  affected: boolean,
];

export interface Overview {
  assets: number;
  columns: number;
  edges: number;
  layers: Partial<Record<Layer, number>>;
  kinds: Partial<Record<AssetKind, number>>;
  coverage: number;
  assets_by_coverage: Partial<Record<Coverage, number>>;
  problems: Partial<Record<Severity, number>>;
  critical: Critical[];
  incidents: BadRun[];
  incident_count: number;
  has_runs: boolean;
}

export interface PersonKey {
  column: string;
  source: string;
  hashed: boolean;
  formula: string | null;
}

export interface PiiHit {
  id: string;
  table: string;
  column: string | null;
  pii_type: string | null;
  form: Form;
  origins: string[];
  basis: "cleared" | "downstream" | "marked" | "suggested" | "unknown" | "upstream";
  kind: AssetKind;
  layer: Layer;
  owners: string[];
  certain: boolean;
  fields: string[];
  reason: string | null;
  path: PiiHop[];
}

export interface PiiHop {
  id: string;
  table: string;
  column: string | null;
  form: Form;
  formula: string | null;
  location: string | null;
}

export interface PiiReport {
  hits: PiiHit[];
  cleared: PiiHit[];
  violations: Violation[];
  unknown: Unknown[];
  copies: StoredCopy[];
  erasure: string | null;
  suggesting: boolean;
  selectors: string[];
  at: string | null;
  revision: number;
  scanned_at: string | null;
  inputs: ScannedInput[];
}

export interface Problem {
  code: string;
  table: string | null;
  location: string | null;
  message: string;
  id: string | null;
  column: string | null;
}

export interface Problems {
  problems: ListedProblem[];
  inputs: InputState[];
}

export type Role = "aggregation" | "conditional" | "filter" | "group" | "identity" | "join" | "sort" | "transformation" | "window";

export interface Run {
  job: string;
  id: string;
  kind: "build" | "freshness" | "test";
  status: Status;
  started_at: string | null;
  ended_at: string | null;
  message: string | null;
  failures: number | null;
  loaded_at: string | null;
  rows: number | null;
  url: string | null;
}

export interface ScannedInput {
  name: string;
  scanned_at: string | null;
  error: string | null;
}

export interface Series {
  asset_id: string;
  table: string;
  check: "distribution" | "freshness" | "nulls" | "run" | "schema" | "test" | "uniqueness" | "volume";
  metric: "age" | "duplicates" | "mean" | "new_mean" | "new_nulls" | "nulls" | "rows" | "spread";
  column: string | null;
  title: string;
  unit: "fraction" | "number" | "rows" | "seconds";
  points: SeriesPoint[];
}

export interface SeriesPoint {
  at: string;
  value: number;
  standing: "accepted" | "anomalous" | "learning" | "normal";
  expected: number | null;
  low: number | null;
  high: number | null;
}

export type Severity = "error" | "gap" | "note";

export interface Shard {
  version: string;
  shards: number;
  terms: Term[];
}

export interface Side {
  columns: Partial<Record<string, Way>>;
  starts: Partial<Record<string, Way>>;
  whole: Way;
}

export interface Site {
  name: string;
  version: string;
  live: boolean;
  revision: number;
  scanned_at: string | null;
  headwater: string;
  unknown: Unknown[];
  unread: Unknown[];
}

export type Status = "failed" | "running" | "skipped" | "success" | "unknown" | "warning";

export interface Step {
  id: string;
  table: string;
  column: string | null;
  hops: number;
  formula: string | null;
  location: string | null;
  rows: number | null;
  sum: number | null;
  nulls: number | null;
  key: string | null;
  keys: number | null;
  scale: number | null;
  comparable: number | null;
  matches: boolean | null;
}

export type Stop = "depth" | "no_column" | "no_value" | "origin" | "unknown" | "unread";

export interface StoredCopy {
  step: number;
  id: string;
  table: string;
  kind: AssetKind;
  owners: string[];
  columns: Partial<Record<string, Form>>;
  rebuild_clears: boolean;
  action: string;
  keys: PersonKey[];
  certain: boolean;
}

export type Term = [
  kind: "alias" | "column" | "description" | "url",
  text: string,
  nodes: number[],
  columns: (string | null)[],
];

export interface TestResult {
  name: string;
  type: string;
  columns: string[];
  severity: string;
  file: string | null;
  status: Status | null;
  failures: number | null;
  ran_at: string | null;
}

export interface Unknown {
  id: string | null;
  table: string | null;
  reason: string;
  location: string | null;
  problems: Problem[];
}

export interface UnusedReport {
  entries: Idle[];
  consumers: Partial<Record<AssetKind, number>>;
  logs: LogSpan[];
  unknown: Unknown[];
}

export interface Usage {
  count: number;
  user?: string | null;
  tool?: string | null;
  days?: number | null;
  last_at?: string | null;
}

export interface Use {
  column: string | null;
  count: number;
  days: number | null;
  people: number;
  last_at: string | null;
  readers: Usage[];
  summary: string;
}

export type Verdict = "breaks" | "changes" | "safe" | "unknown";

export interface Violation {
  policy: string;
  id: string;
  table: string;
  column: string | null;
  pii_type: string | null;
  form: Form;
  message: string;
  location: string | null;
}

export interface Way {
  edges?: Edge[];
  stop?: Stop | null;
  other_uses?: Edge[];
}

export interface Ways {
  id: string;
  up: Side;
  down: Side;
  conditions: Edge[];
  unknown: Unknown | null;
  writers: Writer[];
  open_above: boolean;
}

export interface WhatIf {
  impact: Impact;
  ticket: string;
}

export interface Why {
  id: string;
  table: string;
  column: string | null;
  summary: string;
  causes: Cause[];
  steps: Step[];
  expected: number | null;
  last_match: string | null;
  first_mismatch: string | null;
  notes: Cause[];
  checked: string[];
  affected: Affected[];
  owners: string[];
  unknown: Unknown[];
  queries: number;
  probes: string[];
}

export interface Witness {
  input: string;
  evidence: Evidence;
  job: string | null;
  formula: string | null;
  path: string | null;
  locations: string[];
  last_seen: string | null;
}

export interface Writer {
  jobs: JobState[];
  summary: string;
  outcome: string | null;
  failed: boolean;
}
