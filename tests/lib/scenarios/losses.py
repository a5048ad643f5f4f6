"""Recordings that lost samples."""

import recording as r

from .general import APP, START, begin

READ_LOST = 16


def shared_losses(rec):
    """Two threads in turn lose 3 and then 40. The closing total has one more, that no LOST record told."""
    event = rec.event("cpu-clock", ids=[1], parts="ip tid time", read_format=r.READ_ID | READ_LOST)
    begin(rec)
    for turn, lost in enumerate((3, 40)):
        where = dict(pid=100, tid=100 + turn)
        time = START + turn * 1_000_000_000
        rec.sample(event, time, ip=APP, **where)
        rec.side(r.LOST, rec.words([1, lost]), time=time + 1, **where)
    rec.write_rounds()
    rec.side(r.LOST_SAMPLES, rec.words([44]))
