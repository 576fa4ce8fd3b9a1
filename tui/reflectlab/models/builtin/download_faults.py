"""Each way that a download fails, as a plain sentence on the cause and the remedy."""

import errno

import httpx2
from filelock import Timeout
from huggingface_hub import constants, errors

from reflectlab.core.errors import UserError
from reflectlab.core.text import one_line
from reflectlab.models.builtin.catalogue import models_dir, size_text


def explain(error: Exception, repo: str, total: int) -> str:
    hub = httpx2.URL(constants.ENDPOINT).host
    match error:
        case UserError():
            return str(error)
        case Timeout():
            return f"Another reflectlab is downloading {repo}. Let it finish, or close it."
        case errors.GatedRepoError():
            return (
                f"{repo} is gated. Accept its terms at {constants.ENDPOINT}/{repo} and set "
                "HF_TOKEN, or choose an open model."
            )
        case errors.RepositoryNotFoundError() | errors.HFValidationError():
            return (
                f"There is no folder {repo}, and {hub} has no such model. Check the spelling, "
                "or set HF_TOKEN if it is private."
            )
        case errors.HfHubHTTPError():
            return (
                f"{hub} refused to send {repo} (HTTP {error.response.status_code}). "
                "Try later or on another network, or choose another model."
            )
        case errors.OfflineModeIsEnabled():
            return f"HF_HUB_OFFLINE forbids downloading {repo}. Unset it for one download."
        case httpx2.TransportError():
            return f"Cannot reach {hub}. Check the network and try again: what has arrived is kept."
        case OSError(errno=errno.ENOSPC | errno.EDQUOT):
            return (
                f"The disk is too full for {size_text(total)} in {models_dir()}. "
                "Free some space, or set REFLECTLAB_HOME to a folder on another disk."
            )
        case OSError(strerror=str(cause)):
            return (
                f"Cannot write in {models_dir()}: {cause}. Set REFLECTLAB_HOME to another folder."
            )
    return f"Downloading {repo} failed: {one_line(str(error))}. Check the network and try again."
