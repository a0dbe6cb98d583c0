using System;
using System.Diagnostics;
using System.Linq;
using System.Text.Json;
using System.Threading.Tasks;

namespace Playcall.Tests
{
    /// <summary>Times one sampling agent's decisions through a local group, and prints the best round.</summary>
    internal static class Timing
    {
        private const int Rounds = 5;

        // .NET optimises a method only after it has been called for a while.
        private static readonly TimeSpan WarmUp = TimeSpan.FromSeconds(1);

        public static Task RunAsync(string assembly, int steps)
        {
            using var client = Compiled.Load(assembly, "npc");
            using var group = client.Group<int>("npc", sample: true);
            var observation = Example(client.DescribeAsync("npc").Result);
            for (var clock = Stopwatch.StartNew(); clock.Elapsed < WarmUp;)
            {
                Play(group, observation, 1);
            }
            var (microseconds, before) = (double.PositiveInfinity, GC.GetAllocatedBytesForCurrentThread());
            for (var round = 0; round < Rounds; round++)
            {
                var start = Stopwatch.GetTimestamp();
                Play(group, observation, steps);
                microseconds = Math.Min(microseconds, Stopwatch.GetElapsedTime(start).TotalMicroseconds / steps);
            }
            var allocated_bytes = (double)(GC.GetAllocatedBytesForCurrentThread() - before) / (Rounds * steps);
            Console.WriteLine(JsonSerializer.Serialize(new { microseconds, allocated_bytes }));
            return Task.CompletedTask;
        }

        private static void Play(AgentGroup<int> group, Observation observation, int steps)
        {
            for (var step = 0; step < steps; step++)
            {
                group.Submit(0, observation, 0.1);
                if (group.Poll().Count == 0)
                {
                    throw group.Errors[0];
                }
            }
        }

        /// <summary>Every list is full, every mask allows all, and every choice is its lowest.</summary>
        private static Observation Example(Policy policy)
        {
            var observation = new Observation();
            foreach (var space in policy.Observations.Except(policy.Observations.Select(list => list.Count)))
            {
                var numbers = Enumerable.Range(0, space!.Length).Select(at => Element(space, at));
                observation.Set(space.Name, numbers.ToArray());
            }
            return observation;
        }

        private static float Element(TensorSpec space, int at) =>
            space.Name == "action_mask" ? 1
            : space.Discrete ? (float)space.Low[at % space.Low.Count]
            : space.DataType is DataType.Float32 or DataType.Float64 ? MathF.Sin(at)
            : 1;
    }
}
