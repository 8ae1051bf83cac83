"""Boils one event down to a report. Source code, settings, stack traces and data values are left behind."""

from collections.abc import Iterable

from headwater.model.assets import Test
from headwater.model.facts import digest_of
from headwater.model.times import utc
from headwater.readers.openlineage import dbt
from headwater.readers.openlineage import facets as f
from headwater.readers.openlineage.descriptions import describe
from headwater.readers.openlineage.events import PHASES, Dataset, Event, EventJob, decode_event
from headwater.readers.openlineage.hops import hops_into
from headwater.readers.openlineage.jobs import describe_airflow, describe_job, describe_parent, producer_of
from headwater.readers.openlineage.names import Name, dataset_name, job_id
from headwater.readers.openlineage.records import (
    At,
    DatasetRecord,
    Hop,
    Measure,
    Report,
    Result,
    RunRecord,
    Statement,
    Write,
    encode,
    merged,
    time_of,
)
from headwater.readers.openlineage.scrubbing import scrubbed_message
from headwater.readers.openlineage.statements import dbt_step, statement_of


def read_event(data: bytes) -> tuple[Report, list[str]]:
    """Return an event's report, and the facets that were passed over. Raises `EventError`."""
    reporter = _Reporter(decode_event(data))
    return reporter.report(), reporter.faults


class _Reporter:
    def __init__(self, event: Event) -> None:
        self.event = event
        self.faults: list[str] = []
        self.phase = event.event_type or ("OTHER" if event.run else "COMPLETE")
        self.stamp = f"{event.event_time or ''}/{PHASES.index(self.phase)}"
        self.run = RunRecord(stamp=self.stamp, phases={self.phase: self.stamp})
        self.result = Report(run=self.run)
        self.job_facets = f.FacetReader(event.job.facets if event.job else None, "job.facets", self.faults)
        self.run_facets = f.FacetReader(event.run.facets if event.run else None, "run.facets", self.faults)
        self.producer = producer_of(event.producer, self.job_facets)
        self.is_dbt = self.producer.system == "dbt"
        self.outputs: list[Name] = []

    def report(self) -> Report:
        event, report = self.event, self.result
        if self.is_dbt:
            dbt.drop_unbuilt(event, self.producer.kind)
        inputs = [self._input(each, f"inputs[{at}]") for at, each in enumerate(event.inputs or ())]
        for at, each in enumerate(event.outputs or ()):
            self._output(each, f"outputs[{at}]")
        if event.dataset:
            self._output(event.dataset, "dataset")
        if event.job:
            self._job(event.job, inputs)
        elif not (self.run.dropped or self.run.renamed or report.texts):
            report.run = None
        stated = event.run.run_id.lower() if event.run and event.run.run_id else None
        # Without an id, only the same words again can be known for the same run.
        report.run_id = report.run_id or stated or digest_of(encode((report.job, self.run))).hex()
        return report

    def _job(self, job: EventJob, inputs: list[Name]) -> None:
        report, run, stamp = self.result, self.run, self.stamp
        parent = self.run_facets.get(f.Parent) or f.Parent()
        parent_run = (parent.run.run_id or "").lower() if parent.run else ""
        sql = self.job_facets.get(f.Sql) or f.Sql()
        if self.is_dbt and parent.job and parent_run and (step := dbt.step_of(job)) is not None:
            report.job, report.run_id = job_id(parent.job.namespace, parent.job.name), parent_run
            kept = dbt_step(sql)
            report.run = RunRecord(statements={step: self._kept(kept)}) if kept else None
            return
        self._exact_lineage()
        statement, is_needed = None, self.is_dbt or not self._has_hops()
        if is_needed or self.producer.system == "Trino":
            statement = statement_of(sql, [*inputs, *self.outputs], self.producer.system)
        if statement and is_needed:
            run.statements[0] = self._kept(statement)
        record = describe_job(
            report, job, self.producer, self.job_facets, statement.sql if statement else None, stamp
        )
        describe_parent(report, job, parent, stamp)
        run.parent = At(stamp, parent_run) if parent_run else None
        if log := describe_airflow(report, job, self.run_facets, stamp):
            run.url = At(stamp, log)
        if (error := self.run_facets.get(f.ErrorMessage)) and error.message:
            run.message = At(stamp, scrubbed_message(error.message))
        if self.is_dbt and (tags := dbt.model_tags(self.run_facets)):
            for output in (report.datasets[name.key] for name in self.outputs):
                output.tags = output.tags or At(stamp, tags)
        is_identified = bool(self.event.run and self.event.run.run_id)
        has_ended = self.event.event_type in ("COMPLETE", "ABORT", "FAIL")
        # An export says how tables are built, and not that they just were.
        run.happened = (is_identified or has_ended) and self.producer.system != "headwater"
        record.last_seen = (time_of(stamp) or "") if run.happened else ""

    def _has_hops(self) -> bool:
        return bool(self.outputs) and all(w.hops or w.exact_hops for w in self.run.outputs.values())

    def _input(self, dataset: Dataset, place: str) -> Name:
        name, _ = self._dataset(dataset, place, is_input=True)
        self.run.inputs[name.key] = True
        return name

    def _output(self, dataset: Dataset, place: str) -> None:
        name, facets = self._dataset(dataset, place, is_input=False)
        write, before = Write(), len(self.faults)
        own = f.FacetReader(dataset.output_facets, f"{place}.outputFacets", self.faults)
        # The Python client takes any facet in either place, and people mix the two up.
        columns = facets.get(f.ColumnLineage) or own.get(f.ColumnLineage)
        if columns and self._is_guessed(columns):
            columns = None
        if columns and (columns.fields or columns.dataset or columns.deleted):
            if self.is_dbt and self.job_facets.get(f.Sql):
                columns = dbt.among_inputs(columns, self.event)
            write.hops = self._kept(hops_into(name, columns.fields, columns.dataset, self._named))
        if (exact := facets.get(f.Lineage)) and (exact.fields or exact.inputs is not None):
            write.exact_hops = self._kept(hops_into(name, exact.fields, exact.inputs, self._named))
        self.result.datasets[name.key].faults = At(self.stamp, tuple(self.faults[before:]))
        if (
            statistics := own.get(f.Statistics) or facets.get(f.Statistics)
        ) and statistics.row_count is not None:
            write.rows = At(self.stamp, statistics.row_count)
        self._write(name, write)

    def _is_guessed(self, columns: f.ColumnLineage) -> bool:
        """Airflow's SQL parser, which leaves each type empty, matches columns by name and not by place.

        So it is wrong for an INSERT's columns and a UNION's, and gives each output those of all statements.
        """
        types = {each.transformation_type for each in (columns.fields or {}).values()}
        sql = self.job_facets.get(f.Sql) if self.producer.system == "Airflow" and types == {""} else None
        return bool(sql and sql.query)

    def _write(self, name: Name, write: Write) -> None:
        self.outputs.append(name)
        self.run.outputs[name.key] = merged(self.run.outputs.get(name.key, Write()), write)

    def _dataset(self, dataset: Dataset, place: str, *, is_input: bool) -> tuple[Name, f.FacetReader]:
        name = self._named(dataset.namespace, dataset.name)
        facets = f.FacetReader(dataset.facets, f"{place}.facets", self.faults)
        record = DatasetRecord()
        describe(record, name, facets, self.stamp, whole=self._lists_all_columns(name, is_input))
        merged(self.result.datasets[name.key], record)
        if change := facets.get(f.Lifecycle):
            self._change(name, change)
        self._checks(name, [f.FacetReader(dataset.input_facets, f"{place}.inputFacets", self.faults), facets])
        return name, facets

    def _lists_all_columns(self, name: Name, is_input: bool) -> bool:
        """dbt lists those that are documented, and Trino and Spark's JDBC those that the query touches."""
        system = self.producer.system
        is_jdbc = system == "Spark" and name.kind == "table" and name.platform not in ("hive", "databricks")
        return not (system == "dbt" or is_jdbc or (system == "Trino" and is_input))

    def _change(self, name: Name, change: f.Lifecycle) -> None:
        word, before = (change.lifecycle_state_change or "").upper(), change.previous_identifier
        if word == "DROP":
            self.run.dropped[name.key] = self.stamp
        elif word in ("CREATE", "OVERWRITE"):
            self.result.datasets[name.key].created = self.stamp
        elif word == "RENAME" and before and before.name.strip():
            old = self._named(before.namespace, before.name)
            if old.key != name.key:
                self.run.renamed[old.key] = name.key

    def _checks(self, name: Name, places: Iterable[f.FacetReader]) -> None:
        record = self.result.datasets[name.key]
        for facets in places:
            for each in (facets.get(f.Assertions) or f.Assertions()).assertions or ():
                title = each.name or "_".join(filter(None, (each.assertion, each.column)))
                job = f"openlineage:{title} on {name.key.removeprefix('table:')}"
                warns = (each.severity or "").lower().startswith("warn")
                columns = (name.column(each.column),) if each.column else ()
                test = Test(job, title, each.assertion, columns, "warn" if warns else "error")
                record.tests[job] = At(self.stamp, test)
                # Only dbt's `actual` is sure to be a count of rows, and no value from one.
                count = str(each.actual) if self.is_dbt else ""
                failures = int(count) if count.isdecimal() and len(count) < 16 else None
                result = At(self.stamp, Result(each.success, warns, failures))
                earlier = self.run.results.get(job)
                self.run.results[job] = earlier if earlier and not earlier.value.passed else result
            metrics = facets.get(f.Metrics)
            if metrics and (metrics.row_count is not None or metrics.last_updated):
                measure = Measure(metrics.row_count, utc(metrics.last_updated))
                job = f"openlineage:rows of {name.key.removeprefix('table:')}"
                self.run.measures[job], record.measures[job] = At(self.stamp, measure), True

    def _exact_lineage(self) -> None:
        for entry in (self.job_facets.get(f.Lineage) or f.Lineage()).entries or ():
            if entry.name and entry.type != "JOB":
                name = self._named(entry.namespace, entry.name)
                hops = hops_into(name, entry.fields, entry.inputs, self._named)
                self._write(name, Write(exact_hops=self._kept(hops)))

    def _named(self, namespace: str | None, text: str) -> Name:
        name = dataset_name(namespace, text)
        if name.key not in self.result.datasets:
            self.result.datasets[name.key] = DatasetRecord(name=At("", name))
        return name

    def _kept(self, text: tuple[Hop, ...] | Statement) -> At[str]:
        encoded = encode(text)
        key = digest_of(encoded).hex()
        self.result.texts[key] = encoded
        return At(self.stamp, key)
