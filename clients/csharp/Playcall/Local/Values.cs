#nullable enable

namespace Playcall.Local
{
    using System;
    using System.Collections.Generic;

    /// <summary>The checks that a server makes on the numbers in a row. Each returns what is wrong, or null.</summary>
    internal static class Values
    {
        public static string? CheckObservation(Policy policy, ReadOnlySpan<byte> row) =>
            Check("observation", policy.Observations, row, allBounds: false);

        public static string? CheckAction(Policy policy, ReadOnlySpan<byte> row) =>
            Check("action", policy.Actions, row, allBounds: true);

        /// <summary>The first member with NaN or infinity. A masked choice's output may be infinite.</summary>
        public static TensorSpec? FindNotFinite(
            IReadOnlyList<TensorSpec> spaces, ReadOnlySpan<byte> row, bool allowInfinity = false)
        {
            for (var member = 0; member < spaces.Count; member++)
            {
                var values = spaces[member].In(row);
                var length = values.DataType is DataType.Float32 or DataType.Float64 ? values.Length : 0;
                for (var i = 0; i < length; i++)
                {
                    if (values[i] is var value && (allowInfinity ? double.IsNaN(value) : !double.IsFinite(value)))
                    {
                        return spaces[member];
                    }
                }
            }
            return null;
        }

        private static string? Check(
            string role, IReadOnlyList<TensorSpec> spaces, ReadOnlySpan<byte> row, bool allBounds)
        {
            if (FindNotFinite(spaces, row) is { } unsound)
            {
                return $"{unsound.Label(role)} has NaN or infinity; it must be a finite {unsound.DataType}";
            }
            for (var member = 0; member < spaces.Count; member++)
            {
                var space = spaces[member];
                if ((allBounds || space.Discrete) && CheckBounds(space, space.In(row)) is { } fault)
                {
                    return $"{space.Label(role)} {fault}";
                }
            }
            return null;
        }

        private static string? CheckBounds(TensorSpec space, Tensor values)
        {
            for (var i = 0; i < space.Length; i++)
            {
                var (low, high) = space.Bounds(i);
                // A bound of 0.1 must allow the float 0.1, which is a little larger.
                var within = space.DataType == DataType.Float32
                    ? values[i] >= (float)low && values[i] <= (float)high
                    : values[i] >= low && values[i] <= high;
                if (!within)
                {
                    var range = space.Discrete ? "choices" : "bounds";
                    return FormattableString.Invariant($"has {values[i]}, outside its {range} of {low} to {high}");
                }
            }
            return null;
        }
    }
}
