from concurrent.futures import Future

from conftest import made_up_rows, write_jsonl

from entails.runs.workers import judge_chunk, judge_rows
from entails.tables.pair_files import PairFile


def test_the_last_chunks_shrink_so_that_workers_end_together(classic, tmp_path):
    class Two:
        def capacity(self):
            return 6

        def submit(self, pairs):
            future = Future()
            future.set_result((judge_chunk(classic, pairs, False)[0], len(pairs) / 100))
            return future

    rows = made_up_rows(2000)
    chunks = list(judge_rows(PairFile(str(write_jsonl(tmp_path / "in.jsonl", rows))), Two()))
    assert [verdict.id for chunk in chunks for _, verdict in chunk] == [row["id"] for row in rows]
    assert max(map(len, chunks)) > 250
    assert max(map(len, chunks[-3:])) < 30
