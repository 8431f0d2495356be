"""The answer to a query."""

from __future__ import annotations

from collections.abc import Iterable

from analyzer.datalog.language.syntax import Row, Value

_SHOWN_IN_NOTEBOOK = 1000


class QueryResult(list[dict[str, Value]]):
    """Sorted rows, keyed by variable. A query with no variables gives one empty row if it holds."""

    def __init__(self, columns: Iterable[str] = (), rows: Iterable[Row] = ()) -> None:
        self.columns = list(columns)
        try:
            ordered = sorted(rows)
        except TypeError:  # The alternatives of a query may give one variable numbers and strings.
            ordered = sorted(rows, key=lambda row: [(isinstance(value, str), value) for value in row])
        super().__init__(dict(zip(self.columns, row, strict=True)) for row in ordered)

    def _repr_html_(self) -> str:
        from html import escape

        def line(tag: str, cells: Iterable[Value]) -> str:
            return f"<tr>{''.join(f'<{tag}>{escape(str(cell))}</{tag}>' for cell in cells)}</tr>"

        body = "".join(line("td", row.values()) for row in self[:_SHOWN_IN_NOTEBOOK])
        count = f"{len(self):,} row{'' if len(self) == 1 else 's'}"
        if len(self) > _SHOWN_IN_NOTEBOOK:
            count += f", of which the first {_SHOWN_IN_NOTEBOOK:,} are shown"
        return f"<table><thead>{line('th', self.columns)}</thead><tbody>{body}</tbody></table><p>{count}</p>"
