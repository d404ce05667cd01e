-- For wrk: sends each line of a file in turn, and ends by printing one line of JSON.
-- A line that starts with a slash is a path to get, and any other is a body to post.

local requests, sent = {}, 0

function init(arguments)
  local json = { ["Content-Type"] = "application/json" }
  for line in io.lines(arguments[1]) do
    local is_path = line:sub(1, 1) == "/"
    requests[#requests + 1] = is_path and wrk.format("GET", line) or wrk.format("POST", nil, json, line)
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
