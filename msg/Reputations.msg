# Latched, and sent again after each change.

# Every enrolled teacher.
Reputation[] teachers
