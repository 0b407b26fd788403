"""Whether a critique was borne out, and what that does to its author's say."""
