#nullable enable

namespace Playcall.Agents
{
    using System;
    using System.Runtime.InteropServices;
    using Playcall.Wire;

    /// <summary>All that is needed to rebuild an agent on another replica: a snapshot, and the steps since.</summary>
    internal sealed class StepLog
    {
        // A replay takes a round trip for each step, however small the steps are.
        private const int MaxLoggedSteps = 64;

        // Large observations get a shorter log, which takes at most this many times the memory of a snapshot.
        private const int LogToSnapshotRatio = 16;
        private const int MinSnapshotBytes = 1024;
        private const int SnapshotOverheadBytes = 64;

        // Each row is a reward, a flag that marks a demonstration, an observation, and room for an action.
        private const int FlagOffset = sizeof(double);
        private const int ObservationOffset = FlagOffset + 1;

        private readonly ByteBuffer _rows = new();
        private int _actionOffset;
        private int _rowBytes;
        private int _limit;
        private uint? _digestPrefix;

        public GameSnapshot Snapshot { get; } = new();

        /// <summary>How many steps have been answered since the snapshot.</summary>
        public int Count { get; private set; }

        /// <summary>Whether the row at <see cref="Count"/> holds a step that has no answer yet.</summary>
        public bool HasPending { get; private set; }

        /// <summary>Whether the pending step should ask for a new snapshot.</summary>
        public bool IsFull => Count >= _limit;

        public double Reward(int index) => MemoryMarshal.Read<double>(Row(index));

        public Span<byte> Observation(int index) => Row(index)[ObservationOffset.._actionOffset];

        /// <summary>Empty unless the step is a demonstration.</summary>
        public Span<byte> Action(int index) => Row(index)[FlagOffset] == 0 ? default : Row(index)[_actionOffset..];

        public ulong StepNumber(int index) => Snapshot.StepNumber + 1 + (ulong)index;

        /// <summary>Takes all the memory that the agent will need, so that its steps allocate none.</summary>
        public void Reserve(Policy policy)
        {
            _actionOffset = ObservationOffset + policy.ObservationBytes;
            _rowBytes = _actionOffset + policy.ActionBytes;
            var observationBytes = Math.Max(1, policy.ObservationBytes);
            long snapshotBytes = Math.Max(Math.Max(policy.StateBytes, observationBytes), MinSnapshotBytes);
            _limit = (int)Math.Min(MaxLoggedSteps, LogToSnapshotRatio * snapshotBytes / observationBytes);
            // One more row holds the pending step.
            _rows.Reserve(((_limit + 1) * _rowBytes) - _rows.Length);
            Snapshot.State.Reserve(policy.StateBytes + SnapshotOverheadBytes - Snapshot.State.Length);
        }

        /// <summary>Adds the pending step, whose observation and action the caller fills in.</summary>
        public void AddPending(double reward, bool demonstrated)
        {
            BitConverter.TryWriteBytes(_rows.Extend(_rowBytes), reward);
            Row(Count)[FlagOffset] = demonstrated ? (byte)1 : (byte)0;
            HasPending = true;
        }

        /// <returns>The reward that it held.</returns>
        public double DropPending()
        {
            var reward = Reward(Count);
            _rows.Length -= _rowBytes;
            HasPending = false;
            return reward;
        }

        public void Commit(uint version, uint? digestPrefix)
        {
            // An episode's first step settles its version, which a replay must then name.
            Snapshot.Version = version;
            _digestPrefix = Count == 0 ? digestPrefix : _digestPrefix;
            Count++;
            HasPending = false;
        }

        /// <summary>Whether a replayed step was answered by the file that answered it before.</summary>
        public bool IsSameFile(uint version, uint? digestPrefix) =>
            version == Snapshot.Version
            && (digestPrefix == null || _digestPrefix == null || digestPrefix == _digestPrefix);

        /// <summary>Forgets the steps, once the snapshot has been replaced.</summary>
        public void Clear() => (_rows.Length, Count, HasPending) = (0, 0, false);

        private Span<byte> Row(int index) => _rows.Span.Slice(index * _rowBytes, _rowBytes);
    }
}
