"""When to ask a server again, for downloads and the model client alike."""

import math
import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz


def is_passing(status: int) -> bool:
    """Whether the same request may succeed later. 501 says that the server never will."""
    return status in (408, 429) or (status >= 500 and status != 501)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """In seconds."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        try:
            seconds = float(headers.get(name, "")) * unit
        except ValueError:
            continue
        if math.isfinite(seconds) and seconds >= 0:
            return seconds
    try:
        date = parsedate_tz(headers.get("retry-after", ""))
        return max(mktime_tz(date) - time.time(), 0.0) if date else None
    except (ValueError, OverflowError):
        return None


def quota_reset(headers: Mapping[str, str]) -> float | None:
    """The seconds until a spent quota is renewed, from `RateLimit: "api";r=0;t=55`."""
    quotas = [
        dict(re.findall(r";\s*([rt])=([0-9]{1,9})", quota))
        for quota in headers.get("ratelimit", "").split(",")
    ]
    spent = [quota for quota in quotas if quota.get("r") == "0"] or quotas
    return max((float(quota["t"]) for quota in spent if "t" in quota), default=None)
