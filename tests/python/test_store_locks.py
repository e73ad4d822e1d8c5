"""A store under two copies of SQLite in one process: the wheel's, and that of `sqlite3`."""

import multiprocessing
import sqlite3
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing

import lapsrl
import pytest

COINS = lapsrl.Problem(list("abc"), binary_rewards=True)


@pytest.fixture
def store(tmp_path):
    return tmp_path / "shop.db"


@pytest.fixture
def other_process():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(int).result()  # It has started.
        yield pool


def serve(store, rounds):
    agent = lapsrl.LiveAgent(COINS, store=store, timeout=60)
    for _ in range(rounds):
        agent.learn(agent.decide().id, 1)


def count_rewards(connection):
    return connection.execute("SELECT count(reward) FROM log").fetchall()[0][0]


def test_nothing_is_lost_while_sqlite3_opens_and_closes_a_store_in_use(store, other_process):
    rounds = 3000
    serve(store, 1)
    counts = []
    with ThreadPoolExecutor(1) as thread:
        workers = [pool.submit(serve, store, rounds) for pool in (thread, other_process)]
        while not all(worker.done() for worker in workers):
            with closing(sqlite3.connect(store, timeout=60)) as connection:
                counts.append(count_rewards(connection))
    for worker in workers:
        worker.result()
    assert counts == sorted(counts)
    assert len(lapsrl.Log(store)) == 1 + 2 * rounds
    with closing(sqlite3.connect(store)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_an_open_connection_sees_what_agents_write_as_they_come_and_go(store, other_process):
    serve(store, 1)
    with closing(sqlite3.connect(store)) as connection:
        for visit in range(3):
            assert count_rewards(connection) == 1 + 2 * visit
            serve(store, 1)
            lapsrl.Log(store)
            other_process.submit(serve, store, 1).result()


def test_a_transaction_of_sqlite3_keeps_its_view_while_an_agent_writes(store):
    agent = lapsrl.LiveAgent(COINS, store=store)
    agent.learn(agent.decide().id, 1)
    with closing(sqlite3.connect(store, isolation_level=None)) as connection:
        connection.execute("BEGIN")
        connection.execute("SELECT * FROM setup").fetchall()
        serve(store, 3000)  # Enough for several checkpoints.
        assert count_rewards(connection) == 1
