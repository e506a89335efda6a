-- wrk's script: posts the bodies of a file in turn. Given a second argument, it adds a word that
-- no other request has to each.
local bodies, requests, sent, fresh = {}, {}, 0, nil
local headers = { ["Content-Type"] = "application/json" }

function init(args)
  fresh = args[2]
  for body in io.lines(args[1]) do
    bodies[#bodies + 1] = body
    requests[#requests + 1] = wrk.format("POST", "/model/parse", headers, body)
  end
end

function request()
  sent = sent + 1
  local i = sent % #bodies + 1
  if not fresh then return requests[i] end
  local word = (fresh .. "z" .. sent):gsub("%d", function(digit) return string.char(97 + digit) end)
  return wrk.format("POST", "/model/parse", headers, bodies[i]:sub(1, -3) .. " " .. word .. '"}')
end

function done(summary, latency)
  local e = summary.errors
  print(string.format('{"requests": %d, "seconds": %f, "median": %d, "p99": %d, "failed": %d}',
    summary.requests, summary.duration / 1e6, latency:percentile(50), latency:percentile(99),
    e.connect + e.read + e.write + e.status + e.timeout))
end
