from threading import Semaphore

from pbp.server.background import BackgroundTask


def test_wake_ups_during_a_run_make_one_more_run():
    began, may_end, runs = Semaphore(0), Semaphore(0), []

    def work():
        runs.append("run")
        began.release()
        may_end.acquire()

    task = BackgroundTask(work)
    task.wake()
    assert began.acquire(timeout=10)
    for _ in range(5):
        task.wake()
    may_end.release(10)
    assert task.idle.wait(10) and len(runs) == 2


def test_it_can_be_woken_after_a_panic():
    runs = []

    def work():
        runs.append("run")
        raise SystemExit

    task = BackgroundTask(work)
    for _ in range(2):
        task.wake()
        assert task.idle.wait(10)
    assert len(runs) == 2
