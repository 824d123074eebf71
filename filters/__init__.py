"""Why a claim is rejected. Each rule answers with a named reason, or None."""
