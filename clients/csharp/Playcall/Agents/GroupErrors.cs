#nullable enable

namespace Playcall.Agents
{
    using System;
    using System.Collections.Generic;

    /// <summary>
    /// Files a group's errors by key. A key can be reused, so an agent is known here by the number of its spawn.
    /// A key may be an engine's object, so the methods that the background calls only list it.
    /// </summary>
    internal sealed class GroupErrors<TKey>
        where TKey : notnull
    {
        // The last agent spawned under each key, until a poll has found it closed.
        private readonly Dictionary<TKey, long> _holders = new();
        private readonly List<(TKey Key, long Number, PlaycallException Error)> _failed = new();
        private readonly List<(TKey Key, long Number)> _removed = new();

        public Dictionary<TKey, PlaycallException> OfLastPoll { get; } = new();

        public static string Label(TKey key) => key is string ? $"agent \"{key}\": " : $"agent {key}: ";

        public void Spawned(TKey key, long number) => _holders[key] = number;

        public void Failed(TKey key, long number, PlaycallException error) => _failed.Add((key, number, error));

        public void Removed(TKey key, long number) => _removed.Add((key, number));

        public void EndPoll()
        {
            OfLastPoll.Clear();
            foreach (var (key, number, error) in _failed)
            {
                if (Holds(key, number))
                {
                    OfLastPoll[key] = error.Copy(Label(key));
                }
                else
                {
                    // Under a key that has been reused, the error would blame the wrong agent.
                    Warn($"an earlier {Label(key)}{error.Message}");
                }
            }
            foreach (var (key, number) in _removed)
            {
                if (Holds(key, number))
                {
                    _holders.Remove(key);
                }
            }
            _failed.Clear();
            _removed.Clear();
        }

        /// <summary>Logs what is left, since no poll follows.</summary>
        public void Close(bool outstanding)
        {
            _failed.ForEach(failure => Warn(Label(failure.Key) + failure.Error.Message));
            if (outstanding)
            {
                Warn("the group closed before a server had heard the last of its agents");
            }
        }

        private static void Warn(string message) => Console.Error.WriteLine($"playcall: {message}");

        private bool Holds(TKey key, long number) => _holders.TryGetValue(key, out var holder) && holder == number;
    }
}
