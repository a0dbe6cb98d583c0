#nullable enable

namespace Playcall
{
    using System;
    using System.Globalization;
    using System.Linq;

    /// <summary>What a game leaves to its environment, which is how a trainer that launches it reaches it.</summary>
    internal sealed class Defaults
    {
        private ulong _seededGroups;

        public static string[] Addresses()
        {
            var listed = (Environment.GetEnvironmentVariable("PLAYCALL_WEBSOCKET") ?? "").Split(',');
            var addresses = listed.Select(address => address.Trim()).Where(address => address.Length > 0).ToArray();
            return addresses.Length > 0 ? addresses : throw PlaycallException.BadInput(
                "give an address such as ws://localhost:50052, or set PLAYCALL_WEBSOCKET; "
                + "PLAYCALL_SERVER is for gRPC, which this client does not speak");
        }

        /// <summary>Each group gets a range of seeds of its own.</summary>
        public ulong NextSeed()
        {
            if (Environment.GetEnvironmentVariable("PLAYCALL_SEED") is not { Length: > 0 } text)
            {
                // Seeds of 52 bits survive any language that reads numbers as doubles, even with a count added.
                var random = new Random(Guid.NewGuid().GetHashCode());
                return ((ulong)random.Next() << 21) ^ (ulong)random.Next();
            }
            return ulong.TryParse(text, NumberStyles.None, CultureInfo.InvariantCulture, out var seed)
                ? unchecked(seed + (_seededGroups++ << 32))
                : throw PlaycallException.BadInput(
                    $"PLAYCALL_SEED must be a whole number from 0 to {ulong.MaxValue}, not \"{text}\"");
        }
    }
}
