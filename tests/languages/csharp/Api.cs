using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.Json;
using System.Threading;
using System.Threading.Tasks;

namespace Playcall.Tests
{
    /// <summary>Uses the parts of the API that the driver does not reach, and prints what it saw.</summary>
    internal static class Api
    {
        private static readonly float[] Ones = { 1, 1 };

        public static Task RunAsync(string address, string scene)
        {
            // An engine's main thread runs continuations only between frames, so the client must never need it.
            SynchronizationContext.SetSynchronizationContext(new BusyMainThread());
            using var client = Client.ConnectAsync(address).GetAwaiter().GetResult();
            Console.WriteLine(JsonSerializer.Serialize<object>(scene switch
            {
                "policies" => Policies(client),
                "types" => Types(client),
                "keys" => Keys(client),
                "misuse" => Misuse(client),
                _ => SaveAndDespawn(client),
            }));
            return Task.CompletedTask;
        }

        private static Dictionary<string, Policy> Policies(Client client) =>
            client.ListPoliciesAsync().GetAwaiter().GetResult().ToDictionary(policy => policy.Name);

        private static Dictionary<string, double[]> Types(Client client)
        {
            using var group = client.Group<string>("adder");
            var observation = new Observation();
            group.Submit("double", observation.Set("", stackalloc[] { 0.5, -2 }));
            group.Submit("byte", observation.Set("", stackalloc byte[] { 1, 255 }));
            group.Submit("int", observation.Set("", stackalloc[] { -3, 4 }));
            group.Submit("long", observation.Set("", stackalloc[] { 5, 1L << 40 }));
            group.Submit("bool", observation.Set("", stackalloc[] { true, false }));
            observation.Clear();
            var decisions = group.Poll(Timeout.InfiniteTimeSpan);
            return decisions.ToDictionary(each => each.Key, each => each.Value.Action.ToArray());
        }

        private static string[] Keys(Client client)
        {
            using var group = client.Group<GameObject>("adder");
            group.Submit(new GameObject("orc"), Ones);
            group.Submit(new GameObject("elf"), Ones.AsSpan(1));
            var decided = group.Poll(Timeout.InfiniteTimeSpan).Keys.Select(key => $"{key}");
            return decided.Concat(group.Errors.Values.Select(error => error.Message)).ToArray();
        }

        private static Dictionary<string, string?> Misuse(Client client)
        {
            using var group = client.Group<int>("adder");
            using var other = client.Group<int>("timed");
            group.Submit(7, Ones);
            var decision = group.Poll(Timeout.InfiniteTimeSpan)[7];
            var snapshot = group.SnapshotAsync(7).GetAwaiter().GetResult();
            var attempts = new Dictionary<string, Action>
            {
                ["choice"] = () => _ = decision.Choice,
                ["output"] = () => decision.GetOutput("value"),
                ["member"] = () => decision.GetAction("jump"),
                ["resume a live agent"] = () => group.Submit(7, Ones, snapshot: snapshot),
                ["resume another policy"] = () => other.Submit(7, Ones, snapshot: snapshot),
                ["expired"] = () => _ = group.Poll().Count + decision.Action[0],
                ["address"] = () => Client.ConnectAsync("localhost:50052").GetAwaiter().GetResult(),
                ["token"] = () => _ = new ClientOptions { Token = "two\nlines" },
                ["disposed"] = () =>
                {
                    client.Dispose();
                    group.Poll();
                },
            };
            return attempts.Select(each => KeyValuePair.Create(each.Key, Failure(each.Value))).ToDictionary();
        }

        private static Dictionary<int, double> SaveAndDespawn(Client client)
        {
            using var group = client.Group<int>("adder");
            group.Submit(1, Ones);
            group.Poll();
            var saving = group.SnapshotAsync(1);
            var snapshot = saving.GetAwaiter().GetResult();
            group.Submit(1, Ones, 10);
            group.Poll(Timeout.InfiniteTimeSpan);
            saving = group.SnapshotAsync(1);
            group.Finish(1);
            group.Submit(2, Ones, snapshot: snapshot);
            group.Submit(3, Ones, snapshot: saving.GetAwaiter().GetResult());
            return group.Poll(Timeout.InfiniteTimeSpan).ToDictionary(each => each.Key, each => each.Value.Action[0]);
        }

        private static string? Failure(Action attempt)
        {
            try
            {
                attempt();
                return null;
            }
            catch (Exception error) when (error is PlaycallException or InvalidOperationException)
            {
                return $"{error.GetType().Name}: {error.Message}";
            }
        }

        /// <summary>Like an engine's objects, it can be used only on the thread that made it.</summary>
        private sealed record GameObject(string Name)
        {
            private readonly Thread _owner = Thread.CurrentThread;

            public override int GetHashCode() => ToString().Length;

            public override string ToString() =>
                Thread.CurrentThread == _owner ? Name : throw new InvalidOperationException("not the game's thread");
        }

        private sealed class BusyMainThread : SynchronizationContext
        {
            public override void Post(SendOrPostCallback d, object? state) =>
                Environment.FailFast("the client posted work to the game's thread");
        }
    }
}
