using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.Json;
using System.Threading;
using System.Threading.Tasks;

namespace Playcall.Tests
{
    /// <summary>Plays local policies as a shipped game does, and prints what that took of the runtime.</summary>
    internal static class Shipped
    {
        private const int Agents = 50;
        private const int Lifetime = 7;
        private const int Frames = 100;

        private static readonly string[] Outputs = { "seen" };
        private static readonly float[] Numbers = { 1, 2, 3, 4, 5, 6 };
        private static readonly bool[] Mask = { false, true, true };
        private static readonly Dictionary<string, float[]> Shown = new()
        {
            ["aim"] = new float[] { 4, 1 },
            ["move"] = new float[] { 3 },
        };

        public static Task RunAsync(string assembly)
        {
            using var client = Client.Load(
                ("scout", Compiled.Find(assembly, "scout")), ("recurrent", Compiled.Find(assembly, "recurrent")));
            using var scouts = client.Group<int>("scout");
            using var others = client.Group<int>("recurrent@1", sample: true);
            var observation = new Observation();
            Play(scouts, others, observation);
            var before = GC.GetAllocatedBytesForCurrentThread();
            var right = Play(scouts, others, observation);
            var allocated = GC.GetAllocatedBytesForCurrentThread() - before;

            var saving = others.SnapshotAsync(0);
            var describing = client.DescribeAsync("scout");
            var waited = !saving.IsCompleted || !describing.IsCompleted || !client.ListPoliciesAsync().IsCompleted;
            others.Submit(Agents, Numbers.AsSpan(0, 4), snapshot: Snapshot.FromBytes(saving.Result.ToBytes()));
            var resumed = others.Poll().ContainsKey(Agents);
            var threads = ThreadPool.ThreadCount;
            var networking = AppDomain.CurrentDomain.GetAssemblies().Select(each => each.GetName().Name!)
                .Where(name => name.StartsWith("System.Net.", StringComparison.Ordinal)).ToArray();
            var unknown = client.DescribeAsync("scout@2").Exception?.InnerException?.Message;
            var found = new { right, allocated, waited, resumed, threads, networking, unknown };
            Console.WriteLine(JsonSerializer.Serialize(found));
            return Task.CompletedTask;
        }

        /// <returns>The share of decisions that are right.</returns>
        private static double Play(AgentGroup<int> scouts, AgentGroup<int> others, Observation observation)
        {
            var right = 0;
            for (var frame = 0; frame < Frames; frame++)
            {
                for (var key = 0; key < Agents; key++)
                {
                    observation.Set("self", Numbers.AsSpan(0, 2)).Set("action_mask", Mask);
                    observation.Set("enemies", Numbers.AsSpan(0, 2 * (key % 4)));
                    if ((key + frame) % Lifetime == 0)
                    {
                        scouts.Finish(key, 1, observation);
                        others.Finish(key, 1);
                    }
                    scouts.Submit(key, observation, 0.1, Outputs, action: key % 2 == 0 ? Shown : null);
                    others.Submit(key, Numbers.AsSpan(0, 4), 0.1, action: key % 2 == 0 ? 2 : null);
                }
                foreach (var (key, decision) in scouts.Poll())
                {
                    var move = decision.GetAction("move")[0];
                    right += move == (key % 2 == 0 ? 3 : 2) && decision.GetOutput("seen")[2] == key % 4 ? 1 : 0;
                }
                foreach (var (key, decision) in others.Poll())
                {
                    right += key % 2 != 0 || decision.Choice == 2 ? 1 : 0;
                }
                foreach (var error in scouts.Errors.Values)
                {
                    throw error;
                }
            }
            return right / (2.0 * Frames * Agents);
        }
    }
}
