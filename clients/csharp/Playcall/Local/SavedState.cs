#nullable enable

namespace Playcall.Local
{
    using System;
    using System.Buffers.Binary;
    using Playcall.Wire;

    /// <summary>
    /// A saved game's state, as a server writes it: the start of the policy file's digest, the arrays, and a checksum.
    /// An open agent's state has no checksum, which would cost as much as a small policy's step.
    /// </summary>
    internal static class SavedState
    {
        public const int DigestBytes = 16;

        private const int ChecksumBytes = sizeof(uint);
        private const ulong MaxStepNumber = 1UL << 63;

        public static void Seal(GameSnapshot game)
        {
            if (game.State.Length > 0)
            {
                var checksum = Crc32(game.State.Span);
                BinaryPrimitives.WriteUInt32LittleEndian(game.State.Extend(ChecksumBytes), checksum);
            }
        }

        /// <summary>The version's number is not compared, since only a server gives a file one.</summary>
        /// <returns>Why the game cannot be resumed, or null.</returns>
        public static PlaycallException? Unseal(GameSnapshot game, Policy policy, ReadOnlySpan<byte> digest)
        {
            var error = !double.IsFinite(game.EpisodeReturn) ? Damaged("its return is not finite")
                : game.StepNumber > MaxStepNumber ? Damaged("its step number is out of range")
                : game.State.Length == 0 ? null
                : Check(game.State.Span, policy, digest);
            if (error == null)
            {
                (game.Version, game.State.Length) = (policy.Version, Math.Max(0, game.State.Length - ChecksumBytes));
            }
            return error;
        }

        private static PlaycallException? Check(ReadOnlySpan<byte> state, Policy policy, ReadOnlySpan<byte> digest)
        {
            if (state.Length < DigestBytes + ChecksumBytes
                || Crc32(state[..^ChecksumBytes]) != BinaryPrimitives.ReadUInt32LittleEndian(state[^ChecksumBytes..]))
            {
                return Damaged("its checksum is wrong");
            }
            if (!state.StartsWith(digest))
            {
                var message = $"the snapshot was made by another file than this game's policy \"{policy.Name}\"";
                return new PlaycallException(Reason.VersionGone, message);
            }
            var arrays = state[DigestBytes..^ChecksumBytes];
            return arrays.Length != policy.StateBytes
                ? Damaged($"it is not the size of the state of policy \"{policy.Name}\"")
                : Values.FindNotFinite(policy.State, arrays) is { } space
                ? Damaged($"its {space.Label("state")} has NaN or infinity")
                : null;
        }

        private static PlaycallException Damaged(string fault) =>
            PlaycallException.BadInput($"the snapshot is damaged: {fault}");

        /// <summary>zlib's checksum, which .NET Standard lacks.</summary>
        private static uint Crc32(ReadOnlySpan<byte> bytes)
        {
            var remainder = uint.MaxValue;
            foreach (var value in bytes)
            {
                remainder ^= value;
                for (var bit = 0; bit < 8; bit++)
                {
                    remainder = (remainder >> 1) ^ ((remainder & 1) * 0xEDB88320);
                }
            }
            return ~remainder;
        }
    }
}
