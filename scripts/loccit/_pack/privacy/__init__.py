"""Medical packs: masking what is stored, and checking that nothing leaked."""
