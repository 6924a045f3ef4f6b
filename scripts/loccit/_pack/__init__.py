"""Context packs: cited, audited notes on a folder."""
