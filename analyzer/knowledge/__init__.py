"""Where rules, fact tables and pseudocode are found: the shipped folders, then users' overlays."""
