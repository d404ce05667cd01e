-- For wrk: posts each line of a file in turn, and ends by printing one line of JSON.

local requests, sent = {}, 0

function init(arguments)
  for body in io.lines(arguments[1]) do
    requests[#requests + 1] = wrk.format("POST", nil, { ["Content-Type"] = "application/json" }, body)
  end
end

function request()
  sent = sent % #requests + 1
  return requests[sent]
end

-- There is no `response` hook, which would slow wrk. It counts statuses from 400 up by itself.
function done(summary)
  local errors = summary.errors
  local failures = errors.connect + errors.read + errors.write + errors.status + errors.timeout
  print(string.format(
    '{"replies": %d, "microseconds": %d, "failures": %d}', summary.requests, summary.duration, failures
  ))
end
