"""An executor that sends everything as a cluster does, without the cost of one."""

from contextlib import nullcontext
from dataclasses import replace
from unittest.mock import patch

import cloudpickle

from leakcheck.execution.in_memory import InMemory


def sent(value):
    return cloudpickle.loads(cloudpickle.dumps(value))


class Sending(InMemory):
    def __init__(self, chunk_bytes):
        super().__init__(chunk_bytes)
        self.piece_bytes = 2 * chunk_bytes

    def map(self, function, items):
        return (sent(sent(function)(sent(item))) for item in items)

    def load(self, read, shared, shares):
        chunks, summaries = super().load(sent(read), sent(shared), list(map(sent, shares)))
        return chunks, sent(summaries)

    def run(self, tasks):
        return map(sent, super().run(replace(task, function=sent(task.function)) for task in tasks))

    def exchange(self, tasks, resolve):
        return map(sent, super().exchange(tasks, sent(resolve)))


def as_on_a_cluster(chunk_bytes):
    return patch("leakcheck.data.opening.cluster_executor", lambda *_: nullcontext(Sending(chunk_bytes)))
