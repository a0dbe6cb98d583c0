#nullable enable

namespace Playcall.Wire
{
    using System;
    using Playcall.Wire.Fields;

    /// <summary>The protocol's Snapshot: one game after some step. Empty state stands for an episode's start.</summary>
    internal sealed class GameSnapshot
    {
        public uint Version { get; set; }

        public ulong Seed { get; set; }

        public ulong StepNumber { get; set; }

        public double EpisodeReturn { get; set; }

        public ByteBuffer State { get; } = new();

        public void Reset(ulong seed)
        {
            (Version, Seed, StepNumber, EpisodeReturn) = (0, seed, 0, 0);
            State.Length = 0;
        }

        public void CopyFrom(GameSnapshot other)
        {
            (Version, Seed) = (other.Version, other.Seed);
            (StepNumber, EpisodeReturn) = (other.StepNumber, other.EpisodeReturn);
            State.Assign(other.State.Span);
        }

        public void Read(ReadOnlySpan<byte> message)
        {
            Reset(0);
            for (var reader = new ProtoReader(message); reader.Next();)
            {
                switch (reader.Field)
                {
                    case SnapshotField.Version: Version = (uint)reader.Varint; break;
                    case SnapshotField.Seed: Seed = reader.Varint; break;
                    case SnapshotField.StepNumber: StepNumber = reader.Varint; break;
                    case SnapshotField.EpisodeReturn: EpisodeReturn = reader.Double; break;
                    case SnapshotField.State: State.Assign(reader.Bytes); break;
                }
            }
        }

        public void Write(ProtoWriter writer, int field)
        {
            var start = writer.Begin(field);
            writer.Varint(SnapshotField.Version, Version);
            writer.Varint(SnapshotField.Seed, Seed);
            writer.Varint(SnapshotField.StepNumber, StepNumber);
            writer.Double(SnapshotField.EpisodeReturn, EpisodeReturn);
            writer.Bytes(SnapshotField.State, State.Span);
            writer.End(start);
        }
    }
}
