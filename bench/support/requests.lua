-- For wrk: sends the requests in a file in turn. Each line is a path, a tab, and a body to POST, if any.

local all, at = {}, 0

function init(args)
  for line in io.lines(args[1]) do
    local path, body = line:match("(.-)\t(.*)")
    local headers = {["Content-Type"] = "application/json", ["User-Agent"] = "Mozilla/5.0 (X11; Linux x86_64)"}
    all[#all + 1] = wrk.format(body == "" and "GET" or "POST", path, headers, body ~= "" and body or nil)
  end
  at = tonumber(args[2])
end

function request()
  at = at % #all + 1
  return all[at]
end

function done(sum, latency)
  local e = sum.errors
  local errors = e.connect + e.read + e.write + e.status + e.timeout
  print("result", sum.requests, sum.duration, latency:percentile(99), errors)
end
