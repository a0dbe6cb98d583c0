#nullable enable

namespace Playcall.Local
{
    using System;

    /// <summary>Actions in a mask and in a policy's memory, which list them in the file's order.</summary>
    internal static class Actions
    {
        private const string Mask = "action_mask";

        // The trainer takes a larger bound to mean that there is none.
        private const double LargestBound = 1e30;

        /// <summary>The mask must leave each action a choice, and allow the shown action if there is one.</summary>
        /// <returns>What is wrong, or null.</returns>
        public static string? CheckMask(Policy policy, ReadOnlySpan<byte> observation, ReadOnlySpan<byte> shown)
        {
            if (TensorSpec.Find(policy.Observations, Mask) is not { } maskSpace)
            {
                return null;
            }
            var mask = maskSpace.In(observation);
            for (int member = 0, first = 0; member < policy.Actions.Count; member++)
            {
                var space = policy.Actions[member];
                for (var i = 0; space.Discrete && i < space.Length; first += Choices(space, i++))
                {
                    if (!AllowsAny(mask, first, Choices(space, i)))
                    {
                        return $"observation \"{Mask}\" allows nothing; each action needs a choice";
                    }
                    if (!shown.IsEmpty && mask[first + Choice(space, i, shown)] == 0)
                    {
                        return $"{space.Label("action")} is a choice that \"{Mask}\" forbids";
                    }
                }
            }
            return null;
        }

        /// <summary>
        /// Writes a shown action over the state "last_action", if the policy has one: a one-hot table of the choices,
        /// and then the amounts scaled to [-1, 1].
        /// </summary>
        public static void Remember(Policy policy, ReadOnlySpan<byte> shown, Span<byte> state)
        {
            var (rows, columns, amounts) = Measure(policy);
            if (TensorSpec.Find(policy.State, "last_action") is not { DataType: DataType.Float32 } memory
                || memory.Length != ((long)rows * columns) + amounts)
            {
                return;
            }
            var features = state.Slice(memory.Offset, memory.Bytes);
            features.Clear();
            for (int member = 0, row = 0, amount = rows * columns; member < policy.Actions.Count; member++)
            {
                var space = policy.Actions[member];
                for (var i = 0; i < space.Length; i++)
                {
                    var (at, value) = space.Discrete
                        ? ((row++ * columns) + Choice(space, i, shown), 1)
                        : (amount++, Scaled(space, i, shown));
                    Tensor.Write(value, DataType.Float32, features[(at * sizeof(float))..]);
                }
            }
        }

        private static (int Rows, int Columns, int Amounts) Measure(Policy policy)
        {
            var (rows, columns, amounts) = (0, 0, 0);
            for (var member = 0; member < policy.Actions.Count; member++)
            {
                var space = policy.Actions[member];
                amounts += space.Discrete ? 0 : space.Length;
                for (var i = 0; space.Discrete && i < space.Length; i++)
                {
                    (rows, columns) = (rows + 1, Math.Max(columns, Choices(space, i)));
                }
            }
            return (rows, columns, amounts);
        }

        private static bool AllowsAny(Tensor mask, int first, int count)
        {
            for (var i = first; i < first + count; i++)
            {
                if (mask[i] != 0)
                {
                    return true;
                }
            }
            return false;
        }

        private static int Choices(TensorSpec space, int element)
        {
            var (low, high) = space.Bounds(element);
            return (int)Math.Min(high - low + 1, int.MaxValue);
        }

        private static int Choice(TensorSpec space, int element, ReadOnlySpan<byte> action) =>
            (int)(space.In(action)[element] - space.Bounds(element).Low);

        private static double Scaled(TensorSpec space, int element, ReadOnlySpan<byte> action)
        {
            var ((low, high), value) = (space.Bounds(element), space.In(action)[element]);
            return Math.Abs(low) >= LargestBound || Math.Abs(high) >= LargestBound ? value
                : low == high ? 0
                : (value - ((low + high) / 2)) / ((high - low) / 2);
        }
    }
}
