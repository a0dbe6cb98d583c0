using System;
using System.Linq;
using System.Text.Json;
using System.Threading;
using System.Threading.Tasks;

namespace Playcall.Tests
{
    /// <summary>Prints the bytes that all threads allocate in a frame, by the number of agents.</summary>
    internal static class Allocations
    {
        // More than a step log holds, so that snapshots are renewed among them.
        private const int Frames = 50;

        // The least of several rounds leaves out the buffers' growth, which is over once they fit the largest message.
        private const int Rounds = 4;
        private const int Lifetime = 100;

        private static readonly int[] Crowds = { 100, 1100 };
        private static readonly string[] Outputs = { "logits" };
        private static readonly float[] Scores = { 1, 3, 2 };
        private static readonly bool[] Mask = { true, false, true };

        public static async Task RunAsync(string address)
        {
            using var client = await Client.ConnectAsync(address);
            var bytes = Crowds.ToDictionary(count => count, count => Measure(client, count));
            Console.WriteLine(JsonSerializer.Serialize(bytes));
        }

        private static long Measure(Client client, int count)
        {
            using var group = client.Group<int>("chooser");
            var observation = new Observation();
            return Enumerable.Range(0, Rounds).Min(round => Play(group, observation, count, round * Frames));
        }

        private static long Play(AgentGroup<int> group, Observation observation, int count, int firstFrame)
        {
            var before = GC.GetTotalAllocatedBytes(precise: true);
            for (var frame = firstFrame; frame < firstFrame + Frames; frame++)
            {
                for (var key = 0; key < count; key++)
                {
                    observation.Set("scores", Scores).Set("action_mask", Mask).Set("level", 2);
                    if ((key + frame) % Lifetime == 0)
                    {
                        group.Finish(key, 1, observation);
                    }
                    group.Submit(key, observation, 0.1, Outputs);
                }
                var right = 0;
                foreach (var (_, decision) in group.Poll(Timeout.InfiniteTimeSpan))
                {
                    right += decision.Choice == 2 && decision.GetOutput("logits")[0] == 0 ? 1 : 0;
                }
                if (right != count)
                {
                    throw new InvalidOperationException($"only {right} of {count} decisions are right");
                }
            }
            return (GC.GetTotalAllocatedBytes(precise: true) - before) / Frames;
        }
    }
}
