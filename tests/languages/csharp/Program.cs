using System;
using System.Globalization;
using Playcall.Benchmarks;
using Playcall.Tests;

// One assembly holds every program, since each project costs the tests a run of the compiler.
await (args[0] switch
{
    "driver" => Driver.RunAsync(args.Length > 1 ? args[1] : null),
    "shipped" => Shipped.RunAsync(args[1]),
    "timing" => Timing.RunAsync(args[1], int.Parse(args[2], CultureInfo.InvariantCulture)),
    "npcs" => Game.RunAsync(args[1..]),
    "allocations" => Allocations.RunAsync(args[1]),
    "api" => Api.RunAsync(args[1], args[2]),
    "unity-chain" => UnityChain.RunAsync(args[1], args[2..]),
    _ => throw new ArgumentException($"there is no program {args[0]}"),
});
