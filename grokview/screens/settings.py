"""What the browser takes from `config.toml`."""

from grokview.screens.keymap import Keymap
from grokview.store.api import Store, config_path


def configured_keymap(store: Store) -> tuple[Keymap, str]:
    """Return the user's keymap, and the one warning about all that is wrong in the file."""
    config = store.config()
    if not config.keys:
        return Keymap(), config.warning
    from grokview.screens.rebinding import rebind

    keymap, warning = rebind(config.keys, config_path())
    return keymap, f"{config.warning} {warning}".strip()
