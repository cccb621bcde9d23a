from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("reports", "0001_initial")]

    operations = [
        migrations.AddField(model_name="run", name="including", field=models.JSONField(default=list)),
        migrations.AddField(
            model_name="run", name="only_folds", field=models.PositiveSmallIntegerField(null=True)
        ),
        migrations.AddField(model_name="run", name="without", field=models.JSONField(default=list)),
    ]
