using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.Linq;
using System.Text.Json;
using System.Threading;
using System.Threading.Tasks;

namespace Playcall.Benchmarks
{
    /// <summary>The NPC program in C#. tests/languages/README.md defines it.</summary>
    internal static class Game
    {
        private const int Npcs = 192;
        private const int FramesPerSecond = 60;
        private const int FramesPerTurn = 3;

        public static async Task RunAsync(string[] args)
        {
            var frames = int.Parse(args[1], CultureInfo.InvariantCulture);
            var timeout = TimeSpan.FromMilliseconds(double.Parse(args[2], CultureInfo.InvariantCulture));
            object found;
            using (var client = await Client.ConnectAsync(args[3..]))
            {
                var group = client.Group<int>(args[0], sample: true, seed: 0);
                Console.WriteLine("ready");
                // A game loop has a thread of its own. After the await, this code is on one of the pool's.
                found = await Task.Factory.StartNew(
                    () => Play(group, frames, timeout), TaskCreationOptions.LongRunning);
            }
            Console.WriteLine(JsonSerializer.Serialize(found));
        }

        private static Dictionary<string, double[]> Play(AgentGroup<int> group, int frames, TimeSpan timeout)
        {
            var npcs = Enumerable.Range(0, Npcs).Select(index => new Npc(index)).ToArray();
            double[] onTime = new double[frames], errors = new double[frames];
            double[] clientMs = new double[frames], pollMs = new double[frames];
            var clock = Stopwatch.StartNew();
            for (var frame = 0; frame < frames; frame++)
            {
                var early = (1000.0 * frame / FramesPerSecond) - clock.Elapsed.TotalMilliseconds;
                Thread.Sleep((int)Math.Max(0, Math.Ceiling(early)));
                var began = clock.Elapsed;
                for (var index = frame % FramesPerTurn; index < Npcs; index += FramesPerTurn)
                {
                    npcs[index].Think(group, frame);
                }
                var polled = clock.Elapsed;
                var decisions = group.Poll(timeout);
                var ended = clock.Elapsed;

                onTime[frame] = decisions.Keys.Count(key => frame - npcs[key % Npcs].WaitingSince <= 1);
                errors[frame] = group.Errors.Count;
                clientMs[frame] = (ended - began).TotalMilliseconds;
                pollMs[frame] = (ended - polled).TotalMilliseconds;
                foreach (var key in decisions.Keys.Concat(group.Errors.Keys))
                {
                    npcs[key % Npcs].WaitingSince = null;
                }
            }
            return new() { ["on_time"] = onTime, ["errors"] = errors, ["client_ms"] = clientMs, ["poll_ms"] = pollMs };
        }

        private sealed class Npc
        {
            private readonly float[] _observation;
            private int _key;
            private int _lastFrame;

            public Npc(int index)
            {
                (_key, _lastFrame) = (index, index + 60);
                _observation = Enumerable.Range(index, 32).Select(angle => (float)Math.Sin(angle)).ToArray();
            }

            public int? WaitingSince { get; set; }

            public void Think(AgentGroup<int> group, int frame)
            {
                if (frame >= _lastFrame)
                {
                    group.Finish(_key, 1);
                    _key += Npcs;
                    (_lastFrame, WaitingSince) = (frame + 120 + (_key % 180), null);
                }
                if (WaitingSince == null)
                {
                    group.Submit(_key, _observation, 0.1);
                    WaitingSince = frame;
                }
            }
        }
    }
}
