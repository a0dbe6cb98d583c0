#nullable enable

namespace Playcall.Agents
{
    using System;
    using System.Collections.Generic;
    using System.Text;

    /// <summary>The numbers that a game reports about one episode.</summary>
    internal sealed class Statistics
    {
        private const int MaxCount = 64;
        private const int MaxNameBytes = 128;

        public List<KeyValuePair<string, double>> Entries { get; } = new();

        /// <returns>What is wrong with them, in which case none is kept, or null.</returns>
        public string? CopyFrom(IReadOnlyDictionary<string, double> stats)
        {
            Entries.Clear();
            Entries.AddRange(stats);
            var fault = Entries.Count > MaxCount
                ? $"there are {Entries.Count} statistics, but the limit is {MaxCount}"
                : null;
            foreach (var (name, value) in Entries)
            {
                fault ??= Fault(name, value);
            }
            if (fault != null)
            {
                Entries.Clear();
            }
            return fault;
        }

        private static string? Fault(string name, double value)
        {
            var valid = Encoding.UTF8.GetByteCount(name) is > 0 and <= MaxNameBytes;
            foreach (var character in name)
            {
                valid &= character is >= ' ' and not '\x7f';
            }
            return !valid ? $"a statistic's name must be 1 to {MaxNameBytes} bytes of UTF-8, with no control character"
                : double.IsFinite(value) ? null
                : FormattableString.Invariant($"the statistic \"{name}\" is {value}; it must be finite");
        }
    }
}
