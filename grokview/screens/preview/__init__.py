"""The previews of a plan. No other screen changes a workspace."""
