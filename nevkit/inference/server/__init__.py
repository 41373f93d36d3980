"""Any engine as a System One endpoint."""
