- command: analyze query 'cannot_run("s_trap", Reason)' --format csv
  status: 0
  answer: [Reason, '']
