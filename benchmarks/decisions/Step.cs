// Times the compiled policy's own step, and prints the microseconds of its fastest round as a line of JSON.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.Linq;

var (steps, observations, draws) = (Number(0), Number(1), Number(2));
var policy = new Npc();
var inputs = new Dictionary<string, Array>
{
    ["observation"] = Enumerable.Range(0, observations).Select(at => (float)Math.Sin(at)).ToArray(),
    ["sample"] = new[] { true },
    ["noise"] = Enumerable.Range(1, draws).Select(at => at / (draws + 1f)).ToArray(),
};
var (best, allocated) = (double.PositiveInfinity, 0L);
// The runtime optimises a method only after it has run for a while, so the rounds go on for a second.
for (var running = Stopwatch.StartNew(); running.Elapsed.TotalSeconds < 1;)
{
    var (bytes, start) = (GC.GetAllocatedBytesForCurrentThread(), Stopwatch.GetTimestamp());
    for (var step = 0; step < steps; step++) policy.Step(inputs);
    best = Math.Min(best, Stopwatch.GetElapsedTime(start).TotalMicroseconds / steps);
    allocated = GC.GetAllocatedBytesForCurrentThread() - bytes;
}
Console.WriteLine(FormattableString.Invariant($"{{\"microseconds\": {best}, \"allocated_bytes\": {allocated}}}"));

int Number(int position) => int.Parse(args[position], CultureInfo.InvariantCulture);
