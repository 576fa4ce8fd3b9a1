// The learner's name, which opens their seat code and the way to sign out.

document.getElementById("me").onclick = () => document.getElementById("menu").showModal();
