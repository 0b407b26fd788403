"""knowledge_base is the knowledge file's only writer."""
