"""Parquet files."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from cot_ablation.core.errors import StudyError
from cot_ablation.datasets.cells import Record
from cot_ablation.datasets.columns import ColumnFinder

_ROWS_AT_ONCE = 1024


def read_parquet(path: Path, _: ColumnFinder) -> Iterator[Record]:
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            batches = (batch.to_pylist() for batch in file.iter_batches(_ROWS_AT_ONCE))
            for number, cells in enumerate(chain.from_iterable(batches), 1):
                yield Record(f"{path}, row {number}", cells)
    except (pyarrow.ArrowException, OSError) as error:
        raise StudyError(f"{path}: not a readable Parquet file ({error})") from None
