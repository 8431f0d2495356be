"""Why a row holds, or why it does not."""
